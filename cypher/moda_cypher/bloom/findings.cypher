// The communities that are findings of the active run, with the hubs among their members.
// Phrase: Findings
MATCH (state:Moda {id: 'moda'})
MATCH (:Run {name: state.active_run})<-[:FOUND_IN]-(c:Community {disease_related: true})
OPTIONAL MATCH (c)<-[r:MEMBER_OF]-(m:Molecule:Hub)
RETURN c, r, m
