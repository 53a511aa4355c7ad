// The $properties of the projection $graph, a row for each.
CALL gds.graph.nodeProperties.stream($graph, $properties) YIELD nodeId, nodeProperty, propertyValue
WITH gds.util.asNode(nodeId) AS m, nodeProperty, propertyValue
RETURN nodeProperty AS property, collect(m.id) AS id, collect(propertyValue) AS value
