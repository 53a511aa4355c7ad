// The result $files of the run $name, or with null all.
MATCH (:Run {name: $name})<-[:FILE_OF]-(file:RunFile)
WHERE $files IS NULL OR file.name IN $files
RETURN file.name AS name, file.content AS content
