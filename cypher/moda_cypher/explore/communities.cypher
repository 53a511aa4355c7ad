// The communities of $run that are findings or at least changed, best first, each in its strongest contrast.
MATCH (:Run {name: $run})<-[:FOUND_IN]-(c:Community)
WHERE c.disease_related OR c.grade = 'changed'
RETURN c.id AS id, c.name AS name, c.contrast AS contrast, c.direction AS direction, c.grade AS grade,
       c.family AS family, c.q_value AS q_value, c.size AS size
ORDER BY id
