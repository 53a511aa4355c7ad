// The targets that carry the cause $molecule in $run, each with its change and the link's sign, sources and papers.
// An enzyme's metabolites may lie several steps away, and then have no link here; `moda explain` gives those paths.
MATCH (run:Run {name: $run})-[c:HAS_CAUSE]->(cause:Molecule {id: $molecule})
UNWIND c.target_ids AS target
MATCH (run)-[e:EFFECT]->(m:Molecule {id: target}) WHERE e.contrast = c.contrast AND e.omic <> 'flux'
OPTIONAL MATCH (cause)-[r:REGULATES|TARGETS|ACTS_ON]->(m)
RETURN c.role AS role, c.contrast AS contrast, c.direction AS activity, m.id AS id, m.symbol AS symbol, m.name AS name,
       e.omic AS omic, e.direction AS direction, e.log2_fold_change AS log2_fold_change, e.fdr AS fdr,
       type(r) AS type, r.sign AS sign, r.sources AS sources, r.pubmed AS pubmed
ORDER BY contrast, role, fdr, id, omic
