// The hubs of the active run.
MATCH (m:Molecule) WHERE m.is_hub
RETURN m.id AS id, m.symbol AS symbol, m.name AS name, m.score AS score, m.measured AS measured,
       m.communities AS communities
ORDER BY score DESC, id
