// Change MODA's bookkeeping; a null in $changes removes its key.
MATCH (state:Moda {id: 'moda'})
SET state += $changes
