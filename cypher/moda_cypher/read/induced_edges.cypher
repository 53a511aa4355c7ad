// The relationships from the molecules $ids to any that a disease network with these $seeds and $max_degree could hold,
// grouped so that few rows travel. The caller keeps those that end in $ids: a long IN list is slow in Ladybug.
UNWIND $ids AS start
MATCH (a:Molecule {id: start})-[r:INTERACTS_WITH|SIGNALS_TO|REGULATES|TARGETS|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO]->(b:Molecule)
WHERE (b.degree <= $max_degree OR b.id IN $seeds) AND r.sources IS NOT NULL
RETURN type(r) AS type, r.sources AS sources, collect(a.id) AS source, collect(b.id) AS target
