// A community of the active run with its enriched pathways.
// Phrase: Pathways of community $rank
MATCH (state:Moda {id: 'moda'})
MATCH (:Run {name: state.active_run})<-[:FOUND_IN]-(c:Community {rank: $rank})
MATCH path = (c)-[:ENRICHED_IN]->(:Pathway)
RETURN path
