// Bring back, as retired, the $molecules that a run needs and that the graph has lost since.
UNWIND $molecules AS row
CREATE (:Molecule {id: row.id, symbol: row.symbol, name: row.name, kind: row.kind, degree: 0, retired: true})
