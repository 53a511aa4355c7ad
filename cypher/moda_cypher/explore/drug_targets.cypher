// Every target of the drug named $drug, with its change in the active run.
MATCH (d:ModaDrug)-[r:HAS_TARGET]->(m:Molecule) WHERE toLower(d.name) = toLower($drug) AND r.mechanism IS NOT NULL
RETURN m.id AS id, m.symbol AS symbol, r.action AS action, r.mechanism AS mechanism, r.affinity AS affinity,
       r.part_of AS part_of, m.direction AS direction, m.fdr AS fdr
ORDER BY mechanism DESC, coalesce(affinity, 0.0) DESC, id
