// As frontier, for a few $ids. The embedded database then reads only their relationships, but tests every molecule
// against the whole list.
MATCH (start:Molecule)-[r:INTERACTS_WITH|SIGNALS_TO|REGULATES|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO]-(m:Molecule)
WHERE start.id IN $ids AND m.degree <= $max_degree AND NOT m.currency AND head([] + r.sources) IN $sources
RETURN collect(DISTINCT m.id) AS id
