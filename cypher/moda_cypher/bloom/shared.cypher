// The hubs and pathways that two runs share.
// Phrase: Shared by $run and $other_run
MATCH path = (:Run {name: $run})-[ours:SCORED|INVOLVES]->()<-[theirs:SCORED|INVOLVES]-(:Run {name: $other_run})
WHERE type(ours) = 'INVOLVES' OR (ours.hub AND theirs.hub)
RETURN path
