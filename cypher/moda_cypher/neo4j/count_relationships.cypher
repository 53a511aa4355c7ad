// How many relationships the database holds, MODA's or not.
MATCH ()-[r]->()
RETURN count(r) AS relationships
