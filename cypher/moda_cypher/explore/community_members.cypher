// The members of the communities that are findings of the run named $run.
MATCH (run:Run {name: $run})<-[:FOUND_IN]-(c:Community)<-[:MEMBER_OF]-(m:Molecule)<-[s:SCORED]-(run)
WHERE c.disease_related
RETURN c.id AS community, c.q_value AS q_value, m.id AS id, m.symbol AS symbol, m.name AS name,
       s.score AS score, s.measured AS measured, s.hub AS hub, c.name AS community_name, c.direction AS community_direction
ORDER BY community, score DESC, id
