// The run.json of the run $name, or with null of every run, and the names of its other files.
MATCH (run:Run)<-[:FILE_OF]-(file:RunFile {name: 'run.json'})
WHERE $name IS NULL OR run.name = $name
RETURN file.content AS content,
       COLLECT { MATCH (run)<-[:FILE_OF]-(other:RunFile) WHERE other <> file RETURN other.name } AS files
