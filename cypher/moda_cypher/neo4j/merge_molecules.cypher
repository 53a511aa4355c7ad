// Create or update molecules from columns, keeping whatever runs and users have attached to them.
UNWIND range(0, size($id) - 1) AS i
MERGE (m:Molecule {id: $id[i]})
REMOVE m:Gene:Protein:Enzyme:Metabolite:MiRNA
SET m:$($labels), m.symbol = $symbol[i], m.name = $name[i], m.kind = $kind[i], m.degree = $degree[i],
    m.currency = $currency[i], m.band = $band[i], m.other_names = $other_names[i], m.synonyms = $synonyms[i],
    m.xrefs = $xrefs[i], m.precursors = $precursors[i], m.retired = false
