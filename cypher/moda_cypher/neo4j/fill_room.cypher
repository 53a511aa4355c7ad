// Create $count bare relationships, to learn whether the server's plan allows so many.
MATCH (state:Moda {id: 'moda'})
UNWIND range(1, $count) AS _
CREATE (state)-[:MODA_FILLING]->(state)
