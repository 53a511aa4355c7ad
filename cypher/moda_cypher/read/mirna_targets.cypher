// The targets of the miRNAs $ids up to degree $max_degree, with their support and how many miRNAs aim at each.
UNWIND $ids AS start
MATCH (mirna:Molecule {id: start})-[r:TARGETS]->(m:Molecule)
WHERE m.degree <= $max_degree AND head([] + r.sources) IN $sources
MATCH (m)<-[other:TARGETS]-(:Molecule)
WHERE head([] + other.sources) IN $sources
RETURN mirna.id AS mirna, m.id AS id, size(r.sources) AS sources, size(r.pubmed) AS papers,
       coalesce(r.confidence, 0.0) AS confidence, count(other) AS mirnas
