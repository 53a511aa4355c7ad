// The molecules that are hubs of at least $least runs, and so are not specific to one disease.
// $least = 2
MATCH (run:Run)-[s:SCORED]->(m:Molecule) WHERE s.hub
OPTIONAL MATCH (run)-[h:HAS_HUB]->(m)
WITH m, count(run) AS times, collect(run.name) AS runs,
     sum(CASE WHEN h.grade = 'changed' THEN 1 ELSE 0 END) AS only_changed WHERE times >= $least
RETURN m.id AS id, m.symbol AS symbol, m.name AS name, times, runs, only_changed
ORDER BY times DESC, id
