// The hubs of $run that were not measured, and so are predictions.
MATCH (:Run {name: $run})-[s:SCORED]->(m:Molecule)
WHERE s.hub AND NOT s.measured
RETURN m.id AS id, m.symbol AS symbol, m.name AS name, s.score AS score, s.predicted AS predicted
ORDER BY score DESC, id
