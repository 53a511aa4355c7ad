// Every write starts here. The node's lock puts writers in line, and the counter tells readers to read again.
// With $committing they also wait for end_write, since the counter moves before the rest of a commit is applied.
// The format is raised, since an earlier release would leave this one's properties stale.
MERGE (state:Moda {id: 'moda'})
ON CREATE SET state.counter = 0
SET state.counter = state.counter + 1, state.committing = $committing
SET state.format_version = CASE WHEN state.format_version > $format_version THEN state.format_version ELSE $format_version END
RETURN properties(state) AS state
