// Atlas tables other than these $names lose their vectors. The node stays only if a user has added to it.
MATCH (table:ModaAtlas) WHERE table.checksum IS NOT NULL AND NOT table.name IN $names
REMOVE table.checksum, table.content
WITH table WHERE NOT EXISTS { (table)--() } AND keys(table) = ['name'] AND labels(table) = ['ModaAtlas']
DELETE table
