// The best 25 processes that went up, or down, in the active run.
// Phrase: Processes that went $direction
MATCH (state:Moda {id: 'moda'})
MATCH path = (:Run {name: state.active_run})-[a:ALTERS {direction: toLower($direction)}]->(p:Pathway)
RETURN path ORDER BY a.grade DESC, a.score DESC, p.id LIMIT 25
