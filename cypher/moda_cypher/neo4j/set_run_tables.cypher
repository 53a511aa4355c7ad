// Note that the declared $tables of the run $name are in the graph.
MATCH (run:Run {name: $name})
SET run.moda_tables = $tables
