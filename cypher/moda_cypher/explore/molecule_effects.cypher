// The change of $molecule in every run, omic and contrast that measured it.
MATCH (r:Run)-[e:EFFECT]->(m:Molecule {id: $molecule})
RETURN r.name AS run, m.id AS id, m.symbol AS symbol, e.omic AS omic, e.contrast AS contrast, e.direction AS direction,
       e.log2_fold_change AS log2_fold_change, e.t AS t, e.fdr AS fdr
ORDER BY run, omic, contrast
