// The knowledge graph as the analysis sees it: one undirected edge for each pair of linked molecules.
MATCH (a:Molecule)-[r:INTERACTS_WITH|SIGNALS_TO|REGULATES|TARGETS|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO]-(b:Molecule)
WHERE a.id < b.id AND head([] + r.sources) IN $sources
WITH DISTINCT a, b
RETURN gds.graph.project($graph, a, b, {}, {undirectedRelationshipTypes: ['*']})
