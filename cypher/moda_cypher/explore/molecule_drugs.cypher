// The drugs that act on $molecule: stated mechanisms first, and then by affinity.
MATCH (drug:ModaDrug)-[r:HAS_TARGET]->(:Molecule {id: $molecule}) WHERE r.mechanism IS NOT NULL
RETURN drug.id AS id, drug.name AS drug, r.action AS action, r.mechanism AS mechanism, r.affinity AS affinity,
       r.affinity_type AS affinity_type, r.part_of AS part_of
ORDER BY mechanism DESC, coalesce(affinity, 0.0) DESC, id
