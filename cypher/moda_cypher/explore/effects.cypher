// The most significant changes in the run named $run: in one $contrast and $omic, or if those are empty in all.
// $contrast = ""
// $omic = ""
// $limit = 50
MATCH (:Run {name: $run})-[e:EFFECT]->(m:Molecule)
WHERE e.fdr IS NOT NULL AND $contrast IN ['', e.contrast] AND $omic IN ['', e.omic]
RETURN m.id AS id, m.symbol AS symbol, m.name AS name, e.omic AS omic, e.contrast AS contrast, e.direction AS direction,
       e.log2_fold_change AS log2_fold_change, e.t AS t, e.fdr AS fdr
ORDER BY fdr, abs(coalesce(t, 0.0)) DESC, id, omic, contrast LIMIT $limit
