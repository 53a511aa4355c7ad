// The molecules that are hubs of at least $least runs, and so are not specific to one disease.
// $least = 2
MATCH (run:Run)-[s:SCORED]->(m:Molecule) WHERE s.hub
WITH m, count(run) AS times, collect(run.name) AS runs WHERE times >= $least
RETURN m.id AS id, m.symbol AS symbol, m.name AS name, times, runs
ORDER BY times DESC, id
