// As neo4j/relationships, but grouped by text: LadybugDB 0.18 takes minutes to group by a list. All here are MODA's.
MATCH (a:Molecule)-[r:INTERACTS_WITH|SIGNALS_TO|REGULATES|TARGETS|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO]->(b:Molecule)
WITH type(r) AS type, list_to_string(';', r.sources) AS joined, coalesce(r.sign, 0) AS sign,
     collect(offset(id(a))) AS source, collect(offset(id(b))) AS target
RETURN type, string_split(joined, ';') AS sources, sign, source, target
