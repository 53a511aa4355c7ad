// The molecules $ids, as columns.
UNWIND $ids AS wanted
MATCH (m:Molecule {id: wanted})
RETURN collect(m.id) AS id, collect(m.symbol) AS symbol, collect(m.name) AS name, collect(m.kind) AS kind,
       collect(m.degree) AS graph_degree
