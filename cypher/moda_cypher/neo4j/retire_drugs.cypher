// Delete the drugs' targets that one of the $sources gave. One that a user gave a property stays, marked and without MODA's.
MATCH (:ModaDrug)-[r:HAS_TARGET]->(:Molecule)
WHERE head([] + r.sources) IN $sources
WITH r, all(key IN keys(r) WHERE key IN $own_keys) AS is_plain
FOREACH (_ IN CASE WHEN is_plain THEN [] ELSE [1] END |
    SET r.moda_retired = true
    REMOVE r.sources, r.mechanism, r.action, r.sign, r.affinity, r.affinity_type, r.part_of, r.genes, r.pubmed)
WITH r WHERE is_plain
DELETE r;
// Drugs other than these $ids: marked if a user has added to them, else deleted. One without `retired` is not MODA's.
MATCH (drug:ModaDrug) WHERE drug.retired IS NOT NULL AND NOT drug.id IN $ids
SET drug.retired = true
WITH drug WHERE NOT EXISTS { (drug)--() } AND labels(drug) = ['ModaDrug']
  AND all(key IN keys(drug) WHERE key IN ['id', 'name', 'retired'])
DELETE drug;
