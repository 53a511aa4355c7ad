// How many targets with strong evidence each miRNA has.
MATCH (mirna:Molecule)-[r:TARGETS]->(:Molecule)
WHERE r.confidence >= 1.0 AND head([] + r.sources) IN $sources
WITH mirna.id AS mirna, count(r) AS targets
RETURN collect(mirna) AS id, collect(targets) AS targets
