// The packed atlas table with this $checksum.
MATCH (table:ModaAtlas {checksum: $checksum})
WHERE table.content IS NOT NULL
RETURN table.content AS content
LIMIT 1
