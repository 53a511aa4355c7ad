// Every relationship between molecules, grouped so that few rows travel: for each `source`, a list of `target`s.
MATCH (a:Molecule)-[r:INTERACTS_WITH|SIGNALS_TO|REGULATES|TARGETS|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO]->(b:Molecule)
WITH a, type(r) AS type, r.sources AS sources, coalesce(r.sign, 0) AS sign, collect(b.id) AS targets
WITH type, sources, sign, collect(a.id) AS source, collect(targets) AS target
WHERE head([] + sources) IN $sources
RETURN type, sources, sign, source, target
