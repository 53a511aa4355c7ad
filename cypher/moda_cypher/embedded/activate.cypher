// Copy the active run's results, the table $rows, onto its molecules.
LOAD FROM $rows
MATCH (m:Molecule {id: molecule})
SET m.score = score, m.measured = measured, m.predicted = predicted, m.is_hub = hub, m.communities = communities
