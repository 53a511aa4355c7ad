// Copy the results of the run $name onto its molecules, which hold none yet.
MATCH (:Run {name: $name})-[s:SCORED]->(m:Molecule)
SET m.score = s.score, m.measured = s.measured, m.predicted = coalesce(s.predicted, false), m.is_hub = s.hub, m.communities = [];
MATCH (:Run {name: $name})<-[:FOUND_IN]-(c:Community)<-[:MEMBER_OF]-(member:Molecule)
WITH member.id AS id, list_sort(collect(c.id)) AS communities
MATCH (m:Molecule {id: id})
SET m.communities = communities;
MATCH (:Run {name: $name})-[h:HAS_HUB]->(m:Molecule) WHERE m.is_hub
SET m.hub_grade = h.grade, m.hub_community = h.community_name, m.hub_role = h.role, m.hub_direction = h.direction;
MATCH (:Run {name: $name})-[e:EFFECT]->(m:Molecule) WHERE e.strongest
SET m.direction = e.direction, m.log2_fold_change = e.log2_fold_change, m.fdr = e.fdr, m.contrast = e.contrast, m.omic = e.omic;
