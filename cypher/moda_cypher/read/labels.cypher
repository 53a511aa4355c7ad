// What every molecule is called and where its gene lies, as columns.
MATCH (m:Molecule) WHERE NOT m.retired
RETURN collect(m.id) AS id, collect(m.symbol) AS symbol, collect(m.name) AS name, collect(m.kind) AS kind,
       collect(coalesce(m.band, '')) AS band
