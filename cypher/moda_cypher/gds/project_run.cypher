// A run's own network, which a later graph may not hold: the molecules $ids, and edges between their positions.
WITH COLLECT { UNWIND $ids AS id MATCH (m:Molecule {id: id}) RETURN m } AS nodes
UNWIND range(0, size($source) - 1) AS i
WITH nodes[$source[i]] AS a, nodes[$target[i]] AS b
RETURN gds.graph.project($graph, a, b, {}, {undirectedRelationshipTypes: ['*']})
