// Which of the molecules $ids the graph lacks.
UNWIND $ids AS id
OPTIONAL MATCH (m:Molecule {id: id})
WITH id, m WHERE m IS NULL
RETURN collect(id) AS ids
