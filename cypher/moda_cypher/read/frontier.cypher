// One hop from the molecules $ids, entering neither a currency metabolite nor a degree above $max_degree.
// A relationship whose first source is none of the $sources was added by a user, and is no part of the analysis.
// Adding to [] makes a list of a user's `sources` that is none.
UNWIND $ids AS start
MATCH (:Molecule {id: start})-[r:INTERACTS_WITH|SIGNALS_TO|REGULATES|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO]-(m:Molecule)
WHERE m.degree <= $max_degree AND NOT m.currency AND head([] + r.sources) IN $sources
RETURN collect(DISTINCT m.id) AS id
