// The upstream causes that explain the community numbered $community of $run, with their targets among its members.
MATCH (:Run {name: $run})<-[:FOUND_IN]-(c:Community {id: $community})<-[e:EXPLAINS]-(m:Molecule)
WHERE e.role IS NOT NULL
RETURN m.id AS id, m.symbol AS symbol, m.name AS name, e.role AS role, e.contrast AS contrast,
       e.direction AS direction, e.q_value AS q_value, e.targets AS targets
ORDER BY q_value, id, contrast
