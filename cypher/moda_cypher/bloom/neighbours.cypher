// A molecule, by symbol or name, with its neighbours; of many, the 300 links to the best scored.
// Phrase: Neighbours of $molecule
MATCH (m:Molecule) WHERE m.symbol = $molecule OR m.name = $molecule
OPTIONAL MATCH (m)-[r:INTERACTS_WITH|SIGNALS_TO|REGULATES|TARGETS|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO]-(other:Molecule)
RETURN m, r, other ORDER BY coalesce(other.score, -1.0) DESC, other.id LIMIT 300
