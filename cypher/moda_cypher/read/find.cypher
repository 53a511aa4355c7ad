// The molecules whose id, symbol or name is $text, which is in lower case.
MATCH (m:Molecule)
WHERE toLower(m.id) = $text OR toLower(m.symbol) = $text OR toLower(m.name) = $text
RETURN collect(m.id) AS id
