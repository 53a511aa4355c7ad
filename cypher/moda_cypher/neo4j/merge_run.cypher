// The run $name with all that a follow-up may change: its files and its knockouts. Users' notes on either stay.
// Comparing a file is much quicker than writing it again.
MERGE (run:Run {name: $name})
SET run.published_at = $published_at
WITH run UNWIND $files AS file
MERGE (stored:RunFile {name: file.name})-[:FILE_OF]->(run)
WITH stored, file WHERE stored.content IS NULL OR stored.content <> file.content
SET stored += file;
MATCH (:Molecule)-[controls:CONTROLS {run: $name}]->(:Molecule)
SET controls.moda_retired = true
REMOVE controls.loss
WITH controls WHERE all(key IN keys(controls) WHERE key IN ['run', 'screen', 'sample_group', 'moda_retired'])
DELETE controls;
UNWIND $knockouts AS row
MATCH (gene:Molecule {id: row.gene_id}), (metabolite:Molecule {id: row.metabolite_id})
CREATE (gene)-[:CONTROLS {run: $name, screen: row.screen, sample_group: row.group, loss: row.loss}]->(metabolite);
MATCH (gene:Molecule)-[noted:CONTROLS {run: $name, moda_retired: true}]->(metabolite:Molecule)
MATCH (gene)-[new:CONTROLS {run: $name, screen: noted.screen, sample_group: noted.sample_group}]->(metabolite)
WHERE new.moda_retired IS NULL
WITH noted, head(collect(new)) AS new
WITH noted, new, new.loss AS loss
SET noted.loss = loss
REMOVE noted.moda_retired
DELETE new;
