// Every relationship between molecules, grouped so that few rows travel.
MATCH (a:Molecule)-[r:INTERACTS_WITH|SIGNALS_TO|REGULATES|TARGETS|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO]->(b:Molecule)
WHERE head([] + r.sources) IN $sources
RETURN type(r) AS type, r.sources AS sources, coalesce(r.sign, 0) AS sign, collect(a.id) AS source, collect(b.id) AS target
