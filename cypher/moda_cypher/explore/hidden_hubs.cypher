// The hubs of $run that were not measured, and so are predictions, with the direction that is predicted.
// Upstream causes are not among them, measured or not.
MATCH (run:Run {name: $run})-[s:SCORED]->(m:Molecule)
WHERE s.hub AND NOT s.measured
OPTIONAL MATCH (run)-[h:HAS_HUB]->(m)
WITH m, s, h WHERE coalesce(h.role, '') <> 'upstream'
RETURN m.id AS id, m.symbol AS symbol, m.name AS name, s.score AS score, s.predicted AS predicted,
       h.contrast AS contrast, h.direction AS direction, h.direction_probability AS direction_probability,
       h.community_name AS community_name, h.grade AS grade
ORDER BY score DESC, id
