// The run $name with all that a follow-up may change: its files and its knockouts.
// A molecule that the graph has lost since is brought back as retired.
MATCH (:Run {name: $name})<-[:FILE_OF]-(file:RunFile)
DETACH DELETE file;
MERGE (run:Run {name: $name})
SET run.published_at = $published_at
FOREACH (file IN $files | CREATE (:RunFile {name: file.name, content: file.content})-[:FILE_OF]->(run));
MATCH (:Molecule)-[controls:CONTROLS {run: $name}]->(:Molecule)
DELETE controls;
UNWIND $molecules AS row
MERGE (m:Molecule {id: row.id})
ON CREATE SET m.symbol = row.symbol, m.name = row.name, m.kind = row.kind, m.degree = 0, m.retired = true;
UNWIND $knockouts AS row
MATCH (gene:Molecule {id: row.gene_id}), (metabolite:Molecule {id: row.metabolite_id})
CREATE (gene)-[:CONTROLS {run: $name, screen: row.screen, sample_group: row.group, loss: row.loss}]->(metabolite);
