// The scores, communities and pathways of the run $name.
MATCH (run:Run {name: $name})
UNWIND $scores AS row
MATCH (m:Molecule {id: row.id})
CREATE (run)-[:SCORED {score: row.score, measured: row.measured, predicted: row.predicted, seed: row.seed, hub: row.hub}]->(m);
MATCH (run:Run {name: $name})
UNWIND $communities AS row
CREATE (c:Community {id: row.community, rank: row.rank, score: row.score, size: row.size, q_value: row.q_value,
                     disease_related: row.disease_related})-[:FOUND_IN]->(run)
WITH c, row
UNWIND row.members AS member
MATCH (m:Molecule {id: member})
CREATE (m)-[:MEMBER_OF]->(c);
MATCH (:Run {name: $name})<-[:FOUND_IN]-(c:Community)
UNWIND [each IN $enrichment WHERE each.community = c.id] AS row
MERGE (p:Pathway {id: row.pathway})
ON CREATE SET p.name = row.name, p.source = row.source, p.category = row.category, p.overview = false
CREATE (c)-[:ENRICHED_IN {overlap: row.overlap, expected: row.expected, p_value: row.p_value, q_value: row.q_value}]->(p);
MATCH (run:Run {name: $name})
UNWIND $involved AS row
MATCH (p:Pathway {id: row.pathway})
CREATE (run)-[:INVOLVES {q_value: row.q_value, communities: row.communities}]->(p);
