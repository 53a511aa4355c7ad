// The pathways, gene sets and classes of $molecule that changed in $run, findings first.
MATCH (:Molecule {id: $molecule})-[:IN_PATHWAY]->(p:Pathway)<-[a:ALTERS]-(:Run {name: $run})
RETURN p.id AS id, p.name AS name, a.family AS family, a.contrast AS contrast, a.direction AS direction,
       a.grade AS grade, a.q_value AS q_value, a.score AS score
ORDER BY grade DESC, score DESC, id, contrast, family
