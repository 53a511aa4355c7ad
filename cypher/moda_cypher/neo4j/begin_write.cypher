// Every write starts here. The node's lock puts writers in line, and the counter tells readers to read again.
MERGE (state:Moda {id: 'moda'})
ON CREATE SET state.counter = 0, state.format_version = $format_version
SET state.counter = state.counter + 1
RETURN properties(state) AS state
