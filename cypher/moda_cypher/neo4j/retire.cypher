// What GDS found in the old graph says nothing of the new one.
MATCH (m:Molecule)
REMOVE m.gds_degree, m.gds_pagerank, m.gds_betweenness, m.gds_eigenvector, m.gds_leiden, m.gds_louvain;
// Molecules and pathways that the new graph lacks: marked while a run or a user points to them, else deleted.
MATCH (m:Molecule) WHERE m.retired IS NOT NULL AND NOT m.id IN $molecules
SET m.retired = true, m.degree = 0
WITH m WHERE NOT EXISTS { (m)--() } AND all(key IN keys(m) WHERE key IN $own_keys)
  AND all(label IN labels(m) WHERE label IN $own_labels)
DELETE m;
MATCH (p:Pathway) WHERE p.overview IS NOT NULL AND NOT p.id IN $pathways
  AND NOT EXISTS { (p)--() } AND all(key IN keys(p) WHERE key IN $own_keys)
  AND all(label IN labels(p) WHERE label IN $own_labels)
DELETE p;
