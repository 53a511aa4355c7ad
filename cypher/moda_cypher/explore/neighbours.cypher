// The neighbours of $molecule, with the evidence for each link and their scores in the active run.
MATCH (:Molecule {id: $molecule})-[r:INTERACTS_WITH|SIGNALS_TO|REGULATES|TARGETS|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO]-(m:Molecule)
RETURN DISTINCT m.id AS id, m.symbol AS symbol, m.name AS name, type(r) AS type, r.sources AS sources,
       m.score AS score, m.measured AS measured
ORDER BY coalesce(score, -1.0) DESC, id, type
