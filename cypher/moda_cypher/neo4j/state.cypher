// MODA's bookkeeping: format version, manifest, active run, write counter, and any load under way.
MATCH (state:Moda {id: 'moda'})
RETURN properties(state) AS state
