// The leading predicted changes of molecules that $run did not measure: in one $contrast, or if that is empty in all.
// $contrast = ""
// $limit = 50
MATCH (:Run {name: $run})-[p:PREDICTS]->(m:Molecule)
WHERE $contrast = '' OR $contrast = p.contrast
RETURN m.id AS id, m.symbol AS symbol, m.name AS name, p.contrast AS contrast, p.direction AS direction,
       p.change AS change, p.low AS low, p.high AS high, p.unit AS unit,
       p.direction_probability AS direction_probability, p.score AS score, p.skill AS skill
ORDER BY score DESC, id, contrast LIMIT $limit
