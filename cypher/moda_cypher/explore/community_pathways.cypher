// The pathways in which the findings among the communities of $run are enriched.
MATCH (:Run {name: $run})<-[:FOUND_IN]-(c:Community)-[e:ENRICHED_IN]->(p:Pathway)
WHERE c.disease_related
RETURN c.id AS community, p.id AS id, p.name AS name, e.overlap AS overlap, e.q_value AS q_value,
       c.name AS community_name, c.direction AS community_direction
ORDER BY community, q_value, id
