// Every molecule of the kinds $kinds, with what identifies it. Columns, since drivers are slow with rows.
MATCH (m:Molecule)
WHERE m.kind IN $kinds AND NOT m.retired
RETURN collect(m.id) AS id, collect(m.symbol) AS symbol, collect(m.name) AS name, collect(m.kind) AS kind,
       collect(m.degree) AS degree, collect(m.currency) AS currency, collect(m.other_names) AS other_names,
       collect(m.synonyms) AS synonyms, collect(m.xrefs) AS xrefs, collect(m.precursors) AS precursors
