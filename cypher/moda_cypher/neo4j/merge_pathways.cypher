// Create or update pathways from columns.
UNWIND range(0, size($id) - 1) AS i
MERGE (p:Pathway {id: $id[i]})
SET p.name = $name[i], p.source = $source[i], p.category = $category[i], p.overview = $overview[i]
