// The best 25 molecules that the active run did not measure, and predicts to go up, or down.
// Phrase: Predicted to go $direction
MATCH (state:Moda {id: 'moda'})
MATCH path = (:Run {name: state.active_run})-[p:PREDICTS {direction: toLower($direction)}]->(m:Molecule)
RETURN path ORDER BY p.score DESC, m.id LIMIT 25
