// The hubs of a run, and the links among them. Colours and sizes stay those of the active run.
// Phrase: Hubs of $run
MATCH (run:Run {name: $run})-[:SCORED {hub: true}]->(m:Molecule)
OPTIONAL MATCH (m)-[r:INTERACTS_WITH|SIGNALS_TO|REGULATES|TARGETS|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO]->(other:Molecule)<-[:SCORED {hub: true}]-(run)
RETURN m, r, other
