// The hubs that $run and $other_run have in common.
MATCH (:Run {name: $run})-[ours:SCORED]->(m:Molecule)<-[theirs:SCORED]-(:Run {name: $other_run})
WHERE ours.hub AND theirs.hub
RETURN m.id AS id, m.symbol AS symbol, m.name AS name, ours.score AS score, ours.measured AS measured,
       theirs.score AS other_score, theirs.measured AS other_measured
ORDER BY score DESC, id
