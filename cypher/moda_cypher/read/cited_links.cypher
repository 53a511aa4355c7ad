// The relationships from any of $sources to any of $targets, with their signs, databases and papers.
UNWIND $sources AS wanted
MATCH (a:Molecule {id: wanted})-[r:REGULATES|TARGETS|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO]->(b:Molecule) WHERE b.id IN $targets
RETURN a.id AS source, b.id AS target, type(r) AS type, r.sign AS sign, r.sources AS sources, r.pubmed AS pubmed
