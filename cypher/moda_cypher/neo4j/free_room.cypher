// Delete up to $count of the relationships that fill_room made.
MATCH (:Moda {id: 'moda'})-[filling:MODA_FILLING]->()
WITH filling LIMIT $count
DELETE filling
RETURN count(*) AS deleted
