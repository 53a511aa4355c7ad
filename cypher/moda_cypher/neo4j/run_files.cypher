// The result $files of the run $name.
MATCH (:Run {name: $name})<-[:FILE_OF]-(file:RunFile)
WHERE file.name IN $files
RETURN file.name AS name, file.content AS content, file.compression AS compression
