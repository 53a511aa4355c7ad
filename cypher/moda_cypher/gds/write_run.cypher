// Copy the $properties of the projection $graph to the scores of the run $name.
CALL gds.graph.nodeProperties.stream($graph, $properties) YIELD nodeId, nodeProperty, propertyValue
WITH gds.util.asNode(nodeId) AS m, collect([nodeProperty, propertyValue]) AS values
MATCH (m)<-[s:SCORED]-(:Run {name: $name})
FOREACH (pair IN values | SET s[pair[0]] = pair[1])
