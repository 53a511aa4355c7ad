// Create, from columns, those pathways and sets of a run that the graph has lost since, or that only its study knows.
UNWIND range(0, size($id) - 1) AS i
MERGE (p:Pathway {id: $id[i]})
ON CREATE SET p.name = $name[i], p.source = $source[i], p.category = $category[i], p.overview = false
