// Create or update molecules from columns, keeping whatever runs and users have attached to them.
// As for relationships, an empty range is the cheapest empty list to store.
UNWIND range(0, size($id) - 1) AS i
MERGE (m:Molecule {id: $id[i]})
REMOVE m:Gene:Protein:Enzyme:Metabolite:MiRNA
SET m:$($labels), m.symbol = $symbol[i], m.name = $name[i], m.kind = $kind[i], m.degree = $degree[i],
    m.currency = $currency[i], m.band = $band[i], m.retired = false,
    m.other_names = coalesce($other_names[i], range(1, 0)), m.synonyms = coalesce($synonyms[i], range(1, 0)),
    m.xrefs = coalesce($xrefs[i], range(1, 0)), m.precursors = coalesce($precursors[i], range(1, 0))
