// The best pathways, gene sets and classes that changed in $run, findings first: in one $contrast, or if that is empty in all.
// $contrast = ""
// $limit = 50
MATCH (:Run {name: $run})-[a:ALTERS]->(p:Pathway)
WHERE $contrast IN ['', coalesce(a.contrast, '')]
RETURN p.id AS id, p.name AS name, p.source AS source, a.family AS family, a.contrast AS contrast,
       a.direction AS direction, a.grade AS grade, a.q_value AS q_value, a.score AS score
ORDER BY grade DESC, score DESC, id, contrast, family LIMIT $limit
