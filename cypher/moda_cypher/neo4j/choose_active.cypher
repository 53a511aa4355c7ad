// Name the run $name as the active one, or with null the one that was active last.
MATCH (state:Moda {id: 'moda'}), (run:Run {name: $name})
SET run.activated = state.counter;
MATCH (state:Moda {id: 'moda'})
OPTIONAL MATCH (run:Run) WHERE run.activated IS NOT NULL
WITH state, run ORDER BY run.activated DESC LIMIT 1
SET state.active_run = run.name
RETURN run.name AS name
