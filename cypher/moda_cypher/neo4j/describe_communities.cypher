// Give the communities of the run $name what format 1 lacks. Where a user has taken a property's name, their value
// stays, and `moda_annotated` lets it still count as their note.
MATCH (:Run {name: $name})<-[:FOUND_IN]-(c:Community)
WITH c, $communities[toString(c.id)] AS row
WITH c, row, any(key IN keys(row) WHERE c[key] IS NOT NULL AND (row[key] IS NULL OR c[key] <> row[key])) AS is_annotated
SET c.contrast = coalesce(c.contrast, row.contrast), c.direction = coalesce(c.direction, row.direction),
    c.name = coalesce(c.name, row.name), c.grade = coalesce(c.grade, row.grade), c.family = coalesce(c.family, row.family),
    c.moda_annotated = CASE WHEN is_annotated THEN true END
