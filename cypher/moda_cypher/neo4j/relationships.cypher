// Every relationship between molecules, grouped so that few rows travel. The ends are those of `numbers`.
MATCH (a:Molecule)-[r:INTERACTS_WITH|SIGNALS_TO|REGULATES|TARGETS|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO]->(b:Molecule)
WITH type(r) AS type, r.sources AS sources, coalesce(r.sign, 0) AS sign, collect(id(a)) AS source, collect(id(b)) AS target
WHERE head([] + sources) IN $sources
RETURN type, sources, sign, source, target
