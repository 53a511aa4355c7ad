// Every drug with each target that one of the $drug_sources gave it, as columns. An unknown value is '' or 0.
MATCH (drug:ModaDrug)-[r:HAS_TARGET]->(m:Molecule)
WHERE head([] + r.sources) IN $drug_sources
RETURN collect(drug.id) AS drug_id, collect(drug.name) AS drug, collect(m.id) AS target,
       collect(r.mechanism) AS mechanism, collect(coalesce(r.action, '')) AS action, collect(coalesce(r.sign, 0)) AS sign,
       collect(coalesce(r.affinity, 0.0)) AS affinity, collect(coalesce(r.affinity_type, '')) AS affinity_type,
       collect(coalesce(r.part_of, '')) AS part_of, collect(r.genes) AS genes, collect(r.sources) AS sources,
       collect(r.pubmed) AS pubmed
