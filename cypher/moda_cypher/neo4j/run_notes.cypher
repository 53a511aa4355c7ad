// How many parts of the run $name carry a user's property, label or relationship. $with_run counts its own node too.
MATCH (run:Run {name: $name})
WITH run, COLLECT { MATCH (run)<-[:FOUND_IN|FILE_OF]-(part:Community|RunFile) RETURN part } AS parts
WITH parts + CASE WHEN $with_run THEN [run] ELSE [] END AS nodes,
     COLLECT { UNWIND parts AS part MATCH (part)-[r]-() RETURN r }
   + COLLECT { MATCH (run)-[r]-(other) WHERE $with_run OR (type(r) IN ['SCORED', 'INVOLVES'] AND other:Molecule|Pathway) RETURN r }
   + COLLECT { MATCH (:Molecule)-[r:CONTROLS {run: $name}]->(:Molecule) RETURN r } AS relationships,
     {Run: ['name', 'published_at', 'activated'],
      RunFile: ['name', 'content'],
      Community: ['id', 'rank', 'score', 'size', 'q_value', 'disease_related'],
      SCORED: ['score', 'measured', 'predicted', 'seed', 'hub', 'gds_degree', 'gds_pagerank', 'gds_betweenness',
               'gds_eigenvector', 'gds_leiden', 'gds_louvain'],
      INVOLVES: ['q_value', 'communities'],
      ENRICHED_IN: ['overlap', 'expected', 'p_value', 'q_value'],
      CONTROLS: ['run', 'screen', 'sample_group', 'loss'],
      MEMBER_OF: [], FOUND_IN: [], FILE_OF: []} AS own
RETURN size([n IN nodes WHERE size(labels(n)) > 1 OR any(key IN keys(n) WHERE NOT key IN own[labels(n)[0]])])
     + COUNT { UNWIND relationships AS r
               WITH DISTINCT r WHERE own[type(r)] IS NULL OR any(key IN keys(r) WHERE NOT key IN own[type(r)])
               RETURN r } AS notes
