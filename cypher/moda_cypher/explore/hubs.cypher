// The hubs of the active run, with their strongest change, and the name and grade of the community that each stands for.
// A hub with the role `upstream` is a cause: it has an `activity`, its own grade, and any community that it explains.
MATCH (m:Molecule) WHERE m.is_hub
RETURN m.id AS id, m.symbol AS symbol, m.name AS name, m.score AS score, m.measured AS measured,
       m.communities AS communities, m.direction AS direction, m.contrast AS contrast,
       m.hub_community AS community_name, m.hub_grade AS grade, m.hub_role AS role,
       CASE m.hub_role WHEN 'upstream' THEN m.hub_direction END AS activity
ORDER BY score DESC, id
