// The hubs that $run and $other_run have in common.
// For the role `upstream`, a direction is that of the cause's activity.
MATCH (run:Run {name: $run})-[ours:SCORED]->(m:Molecule)<-[theirs:SCORED]-(other:Run {name: $other_run})
WHERE ours.hub AND theirs.hub
OPTIONAL MATCH (run)-[here:HAS_HUB]->(m)
OPTIONAL MATCH (other)-[there:HAS_HUB]->(m)
RETURN m.id AS id, m.symbol AS symbol, m.name AS name, ours.score AS score, ours.measured AS measured,
       theirs.score AS other_score, theirs.measured AS other_measured,
       here.direction AS direction, there.direction AS other_direction, here.grade AS grade, there.grade AS other_grade,
       here.role AS role, there.role AS other_role
ORDER BY score DESC, id
