// Delete the results of the run $name, and keep its node.
MATCH (:Run {name: $name})<-[:FOUND_IN|FILE_OF]-(part:Community|RunFile)
DETACH DELETE part;
MATCH (:Run {name: $name})-[result:SCORED|INVOLVES]->(:Molecule|Pathway)
DELETE result;
MATCH (:Molecule)-[controls:CONTROLS {run: $name}]->(:Molecule)
DELETE controls;
