// The shortest paths of up to six links from $molecule to $other_molecule that pass through no currency metabolite.
// Needs Neo4j: the two stores spell shortest paths differently.
// $limit = 25
MATCH (a:Molecule {id: $molecule}), (b:Molecule {id: $other_molecule}) WHERE a <> b
MATCH path = allShortestPaths((a)-[:INTERACTS_WITH|SIGNALS_TO|REGULATES|TARGETS|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO*..6]-(b))
WHERE none(m IN nodes(path) WHERE coalesce(m.currency, false) AND m <> a AND m <> b)
RETURN DISTINCT [m IN nodes(path) | m.id] AS ids,
       [m IN nodes(path) | CASE m.kind WHEN 'metabolite' THEN m.name ELSE m.symbol END] AS molecules,
       [r IN relationships(path) | type(r)] AS types
ORDER BY ids, types LIMIT $limit
