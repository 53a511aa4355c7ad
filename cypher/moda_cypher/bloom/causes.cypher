// The upstream causes that are findings among the best ten of the active run, with any communities that they explain.
// Phrase: Upstream causes
MATCH (state:Moda {id: 'moda'})
MATCH (run:Run {name: state.active_run})-[h:HAS_CAUSE {grade: 'finding'}]->(m:Molecule) WHERE h.rank <= 10
OPTIONAL MATCH (m)-[e:EXPLAINS {contrast: h.contrast}]->(c:Community)-[:FOUND_IN]->(run)
RETURN run, h, m, e, c
