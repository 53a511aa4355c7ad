// Give the communities of the run $name the contrast and direction that format 1 lacks, unless a user has taken the name.
MATCH (:Run {name: $name})<-[:FOUND_IN]-(c:Community)
WITH c, $communities[toString(c.id)] AS row
SET c.contrast = coalesce(c.contrast, row.contrast), c.direction = coalesce(c.direction, row.direction)
