// The communities of the active run that have these words in their names, with their members.
// Phrase: Communities named $name
MATCH (state:Moda {id: 'moda'})
MATCH (:Run {name: state.active_run})<-[:FOUND_IN]-(c:Community) WHERE toLower(c.name) CONTAINS toLower($name)
MATCH path = (c)<-[:MEMBER_OF]-(:Molecule)
RETURN path
