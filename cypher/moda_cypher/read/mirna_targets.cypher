// The targets of the miRNAs $ids up to degree $max_degree, with their support and how many miRNAs aim at each.
MATCH (mirna:Molecule)-[r:TARGETS]->(m:Molecule)
WHERE mirna.id IN $ids AND m.degree <= $max_degree AND head([] + r.sources) IN $sources
WITH mirna.id AS mirna, m, size(r.sources) AS sources, size(r.pubmed) AS papers,
     coalesce(r.confidence, 0.0) AS confidence
MATCH (m)<-[other:TARGETS]-(:Molecule)
WHERE head([] + other.sources) IN $sources
RETURN mirna, m.id AS id, sources, papers, confidence, count(other) AS mirnas
