// The hubs of the active run that were not measured, with their links to those that were.
// Phrase: Hidden hubs
MATCH (m:Molecule:Hub) WHERE NOT m.measured
OPTIONAL MATCH (m)-[r:INTERACTS_WITH|SIGNALS_TO|REGULATES|TARGETS|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO]-(other:Molecule:Hub {measured: true})
RETURN m, r, other
