// Create or update $drugs with their targets. A relationship that was kept for a user's properties is used again.
UNWIND $drugs AS row
MERGE (drug:ModaDrug {id: row.id})
SET drug.name = row.name, drug.retired = false
WITH drug, row
UNWIND row.targets AS each
MATCH (m:Molecule {id: each.target})
MERGE (drug)-[r:HAS_TARGET {moda_retired: true}]->(m)
SET r += each.properties
REMOVE r.moda_retired
