// One public table of the atlas. Users' notes on it stay.
MERGE (table:ModaAtlas {name: $name})
SET table.checksum = $checksum, table.content = $content
