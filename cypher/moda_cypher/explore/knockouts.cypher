// The genes whose loss lowers a metabolite's predicted production, from the knockout screens of $run.
MATCH (m:Molecule)-[k:CONTROLS {run: $run}]->(metabolite:Molecule)
WHERE k.loss IS NOT NULL
RETURN m.id AS id, m.symbol AS symbol, metabolite.id AS metabolite_id, metabolite.name AS metabolite,
       k.screen AS screen, k.sample_group AS sample_group, k.loss AS loss
ORDER BY loss DESC, id, metabolite_id, screen, sample_group
