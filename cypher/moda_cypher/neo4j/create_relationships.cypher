// Create relationships of one type from columns. Each end is looked up once, and then found by its position.
// An empty range is stored within the property's record, where [] would take a record of its own.
WITH COLLECT { UNWIND $molecules AS id MATCH (m:Molecule {id: id}) RETURN m }
   + COLLECT { UNWIND $pathways AS id MATCH (p:Pathway {id: id}) RETURN p } AS nodes
UNWIND range(0, size($source) - 1) AS i
WITH i, nodes[$source[i]] AS a, nodes[$target[i]] AS b
CREATE (a)-[:$($type) {sources: $source_lists[$sources[i]], confidence: $confidence[i], sign: $sign[i], 
                       pubmed: coalesce($pubmed[i], range(1, 0))}]->(b)
