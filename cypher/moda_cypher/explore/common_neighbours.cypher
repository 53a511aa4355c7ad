// The molecules that are linked to both $molecule and $other_molecule, the most specific first.
MATCH (:Molecule {id: $molecule})-[:INTERACTS_WITH|SIGNALS_TO|REGULATES|TARGETS|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO]-(m:Molecule)
MATCH (m)-[:INTERACTS_WITH|SIGNALS_TO|REGULATES|TARGETS|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO]-(:Molecule {id: $other_molecule})
RETURN DISTINCT m.id AS id, m.symbol AS symbol, m.name AS name, m.degree AS degree, m.score AS score
ORDER BY degree, id
