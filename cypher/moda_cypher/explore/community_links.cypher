// The stated relationships among the members of the community $community of $run.
// $community = 1
MATCH (:Run {name: $run})<-[:FOUND_IN]-(c:Community {id: $community})<-[:MEMBER_OF]-(a:Molecule)
WITH c, a  // LadybugDB cannot read r.sources from a cycle that is matched at once
MATCH (a)-[r:INTERACTS_WITH|SIGNALS_TO|REGULATES|TARGETS|HAS_ACTIVITY|ACTS_ON|CONVERTS_TO]->(b:Molecule)-[:MEMBER_OF]->(c)
RETURN a.id AS id, a.symbol AS symbol, a.name AS name, type(r) AS type,
       b.id AS target_id, b.symbol AS target_symbol, b.name AS target_name, r.sources AS sources
ORDER BY id, target_id, type
