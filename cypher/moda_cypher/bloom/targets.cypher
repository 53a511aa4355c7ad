// An upstream cause of the active run, and the targets that carry it.
// Phrase: Targets of $molecule
MATCH (state:Moda {id: 'moda'})
MATCH (:Run {name: state.active_run})-[h:HAS_CAUSE]->(cause:Molecule {symbol: $molecule})
UNWIND h.target_ids AS target
MATCH (m:Molecule {id: target})
OPTIONAL MATCH path = (cause)-[:REGULATES|TARGETS|ACTS_ON]->(m)
OPTIONAL MATCH activity = (cause)-[:HAS_ACTIVITY]->(:Molecule)-[:ACTS_ON]->(m)
RETURN cause, m, path, activity
