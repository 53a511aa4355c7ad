// The score of $molecule in every run whose network or communities hold it, and as a hub its grade.
MATCH (r:Run)-[s:SCORED]->(m:Molecule {id: $molecule})
OPTIONAL MATCH (r)-[h:HAS_HUB]->(m)
RETURN r.name AS run, m.id AS id, m.symbol AS symbol, m.name AS name, s.score AS score, s.measured AS measured,
       s.seed AS seed, s.hub AS hub, h.grade AS grade
ORDER BY score DESC, run
