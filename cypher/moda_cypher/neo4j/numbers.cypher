// The database's own number for each molecule, which is far cheaper to read than its id, and holds until the next load.
MATCH (m:Molecule) WHERE m.id IS NOT NULL
RETURN collect(id(m)) AS number, collect(m.id) AS id
