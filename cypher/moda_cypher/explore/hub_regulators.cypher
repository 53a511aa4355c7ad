// The transcription factors and miRNAs that aim at the most hubs of $run. Well-studied ones aim at most genes.
// $limit = 25
MATCH (:Run {name: $run})-[s:SCORED]->(hub:Molecule)<-[:REGULATES|TARGETS]-(m:Molecule) WHERE s.hub
WITH m, count(DISTINCT hub.id) AS hubs
MATCH (m)-[:REGULATES|TARGETS]->(target:Molecule)
RETURN m.id AS id, m.symbol AS symbol, m.kind AS kind, hubs, count(DISTINCT target.id) AS targets
ORDER BY hubs DESC, targets, id LIMIT $limit
