// Delete the results of the run $name, and keep its node and the files $kept.
// $declared are the relationship types of declared tables that start at the run. The others go with their communities.
MATCH (:Run {name: $name})<-[:FOUND_IN|FILE_OF]-(part:Community|RunFile) WHERE NOT (part:RunFile AND part.name IN $kept)
DETACH DELETE part;
MATCH (:Run {name: $name})-[result]->(:Molecule|Pathway) WHERE type(result) IN $declared + ['INVOLVES']
DELETE result;
MATCH (:Molecule)-[controls:CONTROLS {run: $name}]->(:Molecule)
DELETE controls;
