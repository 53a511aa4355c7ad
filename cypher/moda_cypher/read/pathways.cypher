// Every pathway with its members.
MATCH (m:Molecule)-[r:IN_PATHWAY]->(p:Pathway)
WHERE head([] + r.sources) IN $sources
RETURN p.id AS id, p.name AS name, p.source AS source, p.category AS category, p.overview AS overview,
       collect(m.id) AS members
