// The molecules of the knowledge graph with the highest PageRank.
// Needs Neo4j: it reads what `moda neo4j gds pagerank` wrote.
// $limit = 25
MATCH (m:Molecule) WHERE m.gds_pagerank IS NOT NULL
RETURN m.id AS id, m.symbol AS symbol, m.name AS name, m.gds_pagerank AS pagerank, m.score AS score
ORDER BY pagerank DESC, id LIMIT $limit
