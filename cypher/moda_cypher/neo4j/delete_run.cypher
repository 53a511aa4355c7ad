// Delete the node of the run $name.
MATCH (run:Run {name: $name})
DETACH DELETE run
