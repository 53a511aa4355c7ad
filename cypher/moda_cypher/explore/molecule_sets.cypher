// The gene sets and classes that $molecule is in.
MATCH (:Molecule {id: $molecule})-[:IN_PATHWAY]->(p:Pathway)
WHERE p.id STARTS WITH 'set:'
RETURN p.id AS id, p.name AS name, p.source AS source, p.category AS category
ORDER BY id
