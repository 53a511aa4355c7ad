// The hubs of the active run, with their strongest change, and the name and grade of the community that each stands for.
MATCH (m:Molecule) WHERE m.is_hub
RETURN m.id AS id, m.symbol AS symbol, m.name AS name, m.score AS score, m.measured AS measured,
       m.communities AS communities, m.direction AS direction, m.contrast AS contrast,
       m.hub_community AS community_name, m.hub_grade AS grade
ORDER BY score DESC, id
