// The best upstream causes of $run, with the direction of their activity: in one $contrast, or if that is empty in all.
// $contrast = ""
// $limit = 50
MATCH (:Run {name: $run})-[c:HAS_CAUSE]->(m:Molecule)
WHERE $contrast IN ['', coalesce(c.contrast, '')]
RETURN m.id AS id, m.symbol AS symbol, m.name AS name, c.role AS role, c.contrast AS contrast,
       c.direction AS direction, c.activity AS activity, c.rank AS rank, c.grade AS grade, c.q_value AS q_value
ORDER BY grade DESC, rank, contrast, role LIMIT $limit
