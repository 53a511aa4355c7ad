// The molecules that relationships start from, and how many do, so that they can be deleted in even batches.
MATCH (m:Molecule)
WITH m, COUNT { (m)-->() } AS relationships WHERE relationships > 0
RETURN collect(m.id) AS id, collect(relationships) AS relationships
