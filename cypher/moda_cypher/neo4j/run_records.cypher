// The run.json of the run $name, or with null of every run.
MATCH (run:Run)<-[:FILE_OF]-(file:RunFile {name: 'run.json'})
WHERE $name IS NULL OR run.name = $name
RETURN file.content AS content
