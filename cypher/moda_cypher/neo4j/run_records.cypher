// Every run's run.json.
MATCH (:Run)<-[:FILE_OF]-(file:RunFile {name: 'run.json'})
RETURN file.content AS content
