// Delete MODA's relationships from the molecules $ids. One whose first source is none of the $sources is a user's, and stays.
// One that a user gave a property stays too, marked and without MODA's, until the new graph is known to have it.
UNWIND $ids AS start
MATCH (:Molecule {id: start})-[r:INTERACTS_WITH|SIGNALS_TO|REGULATES|TARGETS|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO|IN_PATHWAY]->(:Molecule|Pathway)
WHERE head([] + r.sources) IN $sources
WITH r, all(key IN keys(r) WHERE key IN $own_keys) AS is_plain
FOREACH (_ IN CASE WHEN is_plain THEN [] ELSE [1] END |
    SET r.moda_retired = true REMOVE r.sources, r.confidence, r.sign, r.pubmed)
WITH r WHERE is_plain
DELETE r
