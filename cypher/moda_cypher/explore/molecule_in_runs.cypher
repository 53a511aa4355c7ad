// The score of $molecule in every run whose network holds it.
MATCH (r:Run)-[s:SCORED]->(m:Molecule {id: $molecule})
RETURN r.name AS run, m.id AS id, m.symbol AS symbol, m.name AS name, s.score AS score, s.measured AS measured,
       s.seed AS seed, s.hub AS hub
ORDER BY score DESC, run
