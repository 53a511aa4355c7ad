// The members of a community of the active run, and the links among them.
// Phrase: Community $rank
MATCH (state:Moda {id: 'moda'})
MATCH (:Run {name: state.active_run})<-[:FOUND_IN]-(c:Community {rank: $rank})<-[:MEMBER_OF]-(m:Molecule)
OPTIONAL MATCH (m)-[r:INTERACTS_WITH|SIGNALS_TO|REGULATES|TARGETS|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO]->(other:Molecule)-[:MEMBER_OF]->(c)
RETURN m, r, other
