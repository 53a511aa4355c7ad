// Delete up to $limit of MODA's relationships of one type. Those without sources are a user's, and stay.
MATCH (:Molecule)-[r:$($type)]->()
WHERE r.sources IS NOT NULL
WITH r LIMIT $limit
DELETE r
RETURN count(*) AS deleted
