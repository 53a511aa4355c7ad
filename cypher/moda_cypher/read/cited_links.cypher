// The relationships that a cause may act through, among the molecules $ids, with their databases and papers.
UNWIND $ids AS wanted
MATCH (a:Molecule {id: wanted})-[r:REGULATES|TARGETS|INTERACTS_WITH|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO]->(b:Molecule) WHERE b.id IN $ids
RETURN a.id AS source, b.id AS target, type(r) AS type, r.sources AS sources, r.pubmed AS pubmed
