// The communities of the run $name, with their members and pathways.
MATCH (run:Run {name: $name})
UNWIND $communities AS row
CREATE (c:Community {id: row.community, rank: row.rank, score: row.score, size: row.size, q_value: row.q_value,
                     disease_related: row.disease_related, contrast: row.contrast, direction: row.direction,
                     name: row.name, grade: row.grade, family: row.family})
CREATE (c)-[:FOUND_IN]->(run)
FOREACH (each IN row.pathways |
    MERGE (p:Pathway {id: each.pathway})
    CREATE (c)-[:ENRICHED_IN {overlap: each.overlap, expected: each.expected, p_value: each.p_value, q_value: each.q_value}]->(p))
WITH c, row
UNWIND row.members AS member
MATCH (m:Molecule {id: member})
CREATE (m)-[:MEMBER_OF]->(c);
MATCH (run:Run {name: $name})
UNWIND $involved AS row
MATCH (p:Pathway {id: row.pathway})
CREATE (run)-[:INVOLVES {q_value: row.q_value, communities: row.communities}]->(p);
