// The disease-pathway graph: each pathway that the disease-related communities of a run are enriched in, with its runs.
MATCH (run:Run)-[:INVOLVES]->(p:Pathway)
RETURN p.id AS id, p.name AS name, p.category AS category, count(run) AS diseases, collect(run.name) AS runs
ORDER BY diseases DESC, id
