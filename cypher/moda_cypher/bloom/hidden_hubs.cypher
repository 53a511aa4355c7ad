// The hubs of the active run that were not measured, with their predicted directions and links to those that were.
// Phrase: Hidden hubs
MATCH (state:Moda {id: 'moda'})
MATCH (run:Run {name: state.active_run})-[h:HAS_HUB]->(m:Molecule:Hub) WHERE NOT m.measured AND h.role <> 'upstream'
OPTIONAL MATCH (m)-[r:INTERACTS_WITH|SIGNALS_TO|REGULATES|TARGETS|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO]-(other:Molecule:Hub {measured: true})
RETURN run, h, m, r, other
