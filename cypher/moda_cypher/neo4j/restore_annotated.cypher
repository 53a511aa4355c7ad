// A relationship that was kept for a user's properties takes the place of its twin in the new graph.
MATCH (a:Molecule)-[kept:INTERACTS_WITH|SIGNALS_TO|REGULATES|TARGETS|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO|IN_PATHWAY]->(b) WHERE kept.moda_retired
MATCH (a)-[new]->(b) WHERE type(new) = type(kept) AND head([] + new.sources) IN $sources
SET kept += properties(new)
REMOVE kept.moda_retired
DELETE new
