// The pathways that $molecule is in, without the overview maps.
MATCH (:Molecule {id: $molecule})-[:IN_PATHWAY]->(p:Pathway)
WHERE NOT p.overview
RETURN p.id AS id, p.name AS name, p.category AS category
ORDER BY id
