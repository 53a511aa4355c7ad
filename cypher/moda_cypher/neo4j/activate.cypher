// Make the run $name active, or with null the one that was active last, and leave no value of another on any molecule.
MATCH (state:Moda {id: 'moda'}), (run:Run {name: $name})
SET run.activated = state.counter;
MATCH (m:Molecule) WHERE m.is_hub IS NOT NULL
REMOVE m.score, m.measured, m.predicted, m.is_hub, m.communities, m.run_role, m:Hub,
       m.gds_run_degree, m.gds_run_pagerank, m.gds_run_betweenness, m.gds_run_eigenvector, m.gds_run_leiden, m.gds_run_louvain;
MATCH (state:Moda {id: 'moda'})
OPTIONAL MATCH (run:Run) WHERE run.activated IS NOT NULL
WITH state, run ORDER BY run.activated DESC LIMIT 1
SET state.active_run = run.name
WITH run
MATCH (run)-[s:SCORED]->(m:Molecule)
SET m.score = s.score, m.measured = s.measured, m.predicted = coalesce(s.predicted, false), m.is_hub = s.hub, m.communities = [],
    m.run_role = CASE WHEN s.measured THEN 'measured' WHEN s.predicted THEN 'predicted' ELSE 'hidden' END
               + CASE WHEN s.hub THEN ' hub' ELSE '' END,
    m.gds_run_degree = s.gds_degree, m.gds_run_pagerank = s.gds_pagerank, m.gds_run_betweenness = s.gds_betweenness,
    m.gds_run_eigenvector = s.gds_eigenvector, m.gds_run_leiden = s.gds_leiden, m.gds_run_louvain = s.gds_louvain
FOREACH (_ IN CASE WHEN s.hub THEN [1] ELSE [] END | SET m:Hub);
MATCH (state:Moda {id: 'moda'})
MATCH (:Run {name: state.active_run})<-[:FOUND_IN]-(c:Community)<-[:MEMBER_OF]-(m:Molecule)
WITH m, c ORDER BY c.id
WITH m, collect(c.id) AS communities
SET m.communities = communities;
