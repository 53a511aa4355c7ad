// Copy the $properties of the projection $graph to its molecules.
CALL gds.graph.nodeProperties.stream($graph, $properties) YIELD nodeId, nodeProperty, propertyValue
WITH gds.util.asNode(nodeId) AS m, nodeProperty, propertyValue
SET m[nodeProperty] = propertyValue
