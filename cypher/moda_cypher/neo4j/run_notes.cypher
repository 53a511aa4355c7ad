// How many parts of the run $name carry a user's property, label or relationship. $with_run counts its own node too.
// $declared gives the properties of each declared table's relationships, and $to_communities the types of those that
// lead from a molecule to a community. One of a declared type is a user's if it has no property, or joins other nodes.
MATCH (run:Run {name: $name})
WITH run,
     {Run: ['name', 'published_at', 'activated', 'moda_tables'],
      RunFile: ['name', 'content', 'compression'],
      Community: ['id', 'rank', 'score', 'size', 'q_value', 'disease_related']
               + CASE WHEN run.moda_tables IS NULL THEN [] ELSE ['contrast', 'direction', 'name', 'grade', 'family'] END,
      SCORED: $declared.SCORED + ['gds_degree', 'gds_pagerank', 'gds_betweenness', 'gds_eigenvector', 'gds_leiden', 'gds_louvain'],
      INVOLVES: ['q_value', 'communities'],
      ENRICHED_IN: ['overlap', 'expected', 'p_value', 'q_value'],
      CONTROLS: ['run', 'screen', 'sample_group', 'loss'],
      MEMBER_OF: [], FOUND_IN: [], FILE_OF: []} AS own
CALL (run) {
    MATCH (run)<-[:FOUND_IN|FILE_OF]-(part:Community|RunFile) RETURN part AS item, labels(part) AS kinds
    UNION ALL
    WITH run WHERE $with_run RETURN run AS item, labels(run) AS kinds
    UNION ALL
    MATCH (run)<-[:FOUND_IN|FILE_OF]-(part:Community|RunFile) MATCH (part)-[r]-()
    RETURN r AS item, CASE WHEN type(r) IN $to_communities AND NOT startNode(r):Molecule THEN [''] ELSE [type(r)] END AS kinds
    UNION ALL
    MATCH (run)-[r]-(other) WHERE $with_run
        OR (type(r) IN keys($declared) + ['INVOLVES'] AND NOT type(r) IN $to_communities AND other:Molecule|Pathway)
    RETURN r AS item, CASE WHEN type(r) IN $to_communities THEN [''] ELSE [type(r)] END AS kinds
    UNION ALL
    MATCH (:Molecule)-[r:CONTROLS {run: $name}]->(:Molecule) RETURN r AS item, [type(r)] AS kinds
}
WITH item, kinds, coalesce(own[kinds[0]], $declared[kinds[0]]) AS known
WHERE size(kinds) > 1 OR known IS NULL OR any(key IN keys(item) WHERE NOT key IN known)
   OR (kinds[0] IN keys($declared) AND keys(item) = [])
RETURN count(DISTINCT item) AS notes
