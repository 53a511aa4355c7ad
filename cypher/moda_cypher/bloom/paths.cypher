// Up to 50 shortest paths between two molecules that pass through no currency metabolite.
// Phrase: Paths from $molecule to $other_molecule
MATCH (a:Molecule) WHERE a.symbol = $molecule OR a.name = $molecule
MATCH (b:Molecule) WHERE (b.symbol = $other_molecule OR b.name = $other_molecule) AND a <> b
MATCH path = allShortestPaths((a)-[:INTERACTS_WITH|SIGNALS_TO|REGULATES|TARGETS|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO*..6]-(b))
WHERE none(m IN nodes(path) WHERE coalesce(m.currency, false) AND m <> a AND m <> b)
RETURN path LIMIT 50
