// Make the run $name active, or with null the one that was active last, and leave no value of another on any molecule.
MATCH (state:Moda {id: 'moda'}), (run:Run {name: $name})
SET run.activated = state.counter;
MATCH (m:Molecule) WHERE m.is_hub IS NOT NULL
REMOVE m.score, m.measured, m.predicted, m.is_hub, m.communities, m:Hub;
MATCH (state:Moda {id: 'moda'})
OPTIONAL MATCH (run:Run)
WITH state, run ORDER BY run.activated DESC LIMIT 1
SET state.active_run = run.name
WITH run
MATCH (run)-[s:SCORED]->(m:Molecule)
SET m.score = s.score, m.measured = s.measured, m.predicted = coalesce(s.predicted, false), m.is_hub = s.hub, m.communities = []
FOREACH (_ IN CASE WHEN s.hub THEN [1] ELSE [] END | SET m:Hub);
MATCH (state:Moda {id: 'moda'})
MATCH (:Run {name: state.active_run})<-[:FOUND_IN]-(c:Community)<-[:MEMBER_OF]-(m:Molecule)
WITH m, c ORDER BY c.id
WITH m, collect(c.id) AS communities
SET m.communities = communities;
