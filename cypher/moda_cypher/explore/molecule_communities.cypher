// The communities that $molecule is in, in every run, with their directions and grades.
MATCH (:Molecule {id: $molecule})-[:MEMBER_OF]->(c:Community)-[:FOUND_IN]->(r:Run)
RETURN r.name AS run, c.id AS id, c.name AS name, c.contrast AS contrast, c.direction AS direction, c.grade AS grade
ORDER BY run, id
