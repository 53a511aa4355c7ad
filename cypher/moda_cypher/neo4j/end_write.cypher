// Tell readers that the write with this $counter has been applied whole. Setting the id first takes the node's lock.
MATCH (state:Moda {id: 'moda'})
SET state.id = 'moda'
WITH state WHERE state.counter = $counter
REMOVE state.committing
