// The declared tables of the run $name that are in the graph. Format 1 wrote the scores alone.
MATCH (run:Run {name: $name})
RETURN coalesce(run.moda_tables, ['scores']) AS tables
