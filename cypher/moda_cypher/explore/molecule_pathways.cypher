// The pathways that $molecule is in, without the overview maps, gene sets and classes.
MATCH (:Molecule {id: $molecule})-[:IN_PATHWAY]->(p:Pathway)
WHERE NOT p.overview AND NOT p.id STARTS WITH 'set:'
RETURN p.id AS id, p.name AS name, p.category AS category
ORDER BY id
