// The processes that are findings of both $run and $other_run, with their direction in each.
MATCH (:Run {name: $run})-[ours:ALTERS]->(p:Pathway)<-[theirs:ALTERS]-(:Run {name: $other_run})
WHERE ours.grade = 'finding' AND theirs.grade = 'finding' AND ours.family = theirs.family
RETURN p.id AS id, p.name AS name, ours.family AS family, ours.contrast AS contrast, ours.direction AS direction,
       ours.score AS score, theirs.contrast AS other_contrast, theirs.direction AS other_direction
ORDER BY score DESC, id, contrast, other_contrast
