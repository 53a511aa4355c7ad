// Put the results of the run $name on its molecules, and leave no value of another run on any. With null, clear them all.
// Values are removed only where none will take their place, which spares most molecules a second write.
WITH COLLECT { MATCH (:Run {name: $name})-[:SCORED]->(m:Molecule) RETURN m } AS scored
MATCH (m:Molecule) WHERE m.is_hub IS NOT NULL AND NOT m IN scored
REMOVE m.score, m.measured, m.predicted, m.is_hub, m.communities, m.run_role, m.hub_grade, m.hub_community, m.hub_role, m.hub_direction,
       m.gds_run_degree, m.gds_run_pagerank, m.gds_run_betweenness, m.gds_run_eigenvector, m.gds_run_leiden, m.gds_run_louvain, m:Hub;
MATCH (m:Molecule:Hub) WHERE m.is_hub IS NOT NULL
REMOVE m:Hub, m.hub_grade, m.hub_community, m.hub_role, m.hub_direction;
MATCH (run:Run {name: $name})
CALL (run) {
    MATCH (run)-[s:SCORED]->(m:Molecule) RETURN m, s, null AS community
    UNION ALL
    MATCH (run)<-[:FOUND_IN]-(c:Community)<-[:MEMBER_OF]-(m:Molecule) RETURN m, null AS s, c.id AS community ORDER BY community
}
WITH m, head(collect(s)) AS s, collect(community) AS communities WHERE s IS NOT NULL
SET m.score = s.score, m.measured = s.measured, m.predicted = coalesce(s.predicted, false), m.is_hub = s.hub,
    m.communities = communities,
    m.run_role = CASE WHEN s.measured THEN 'measured' WHEN s.predicted THEN 'predicted' ELSE 'hidden' END
               + CASE WHEN s.hub THEN ' hub' ELSE '' END,
    m.gds_run_degree = s.gds_degree, m.gds_run_pagerank = s.gds_pagerank, m.gds_run_betweenness = s.gds_betweenness,
    m.gds_run_eigenvector = s.gds_eigenvector, m.gds_run_leiden = s.gds_leiden, m.gds_run_louvain = s.gds_louvain
FOREACH (_ IN CASE WHEN s.hub THEN [1] ELSE [] END | SET m:Hub);
MATCH (:Run {name: $name})-[h:HAS_HUB]->(m:Molecule:Hub)
SET m.hub_grade = h.grade, m.hub_community = h.community_name, m.hub_role = h.role, m.hub_direction = h.direction,
    m.run_role = CASE h.role WHEN 'upstream' THEN 'upstream hub' ELSE m.run_role END;
// An effect always has an omic and a contrast, so a user's own `fdr` or `direction` on another molecule stays.
WITH COLLECT { MATCH (:Run {name: $name})-[:EFFECT {strongest: true}]->(m:Molecule) RETURN m } AS tested
MATCH (m:Molecule) WHERE m.omic IS NOT NULL AND m.contrast IS NOT NULL AND NOT m IN tested
REMOVE m.direction, m.log2_fold_change, m.fdr, m.contrast, m.omic;
MATCH (:Run {name: $name})-[e:EFFECT {strongest: true}]->(m:Molecule)
SET m.direction = e.direction, m.log2_fold_change = e.log2_fold_change, m.fdr = e.fdr, m.contrast = e.contrast, m.omic = e.omic;
