// Whether the server has the Graph Data Science plugin.
SHOW PROCEDURES YIELD name
WHERE name = 'gds.pageRank.mutate'
RETURN count(*) > 0 AS installed
