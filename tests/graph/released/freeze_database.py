"""Writes the Neo4j at NEO4J_URI, after a release's `moda demo`, as the fixture that the argument names."""

import json
import lzma
import os
import sys

import neo4j

QUERIES = {
    "schema": "SHOW CONSTRAINTS YIELD createStatement RETURN createStatement AS statement",
    "nodes": "MATCH (n) RETURN elementId(n) AS key, labels(n) AS labels, properties(n) AS properties",
    "relationships": "MATCH (a)-[r]->(b) RETURN elementId(a) AS a, elementId(b) AS b, type(r) AS type, properties(r) AS properties",
}

with neo4j.GraphDatabase.driver(os.environ["NEO4J_URI"], auth=("neo4j", os.environ["NEO4J_PASSWORD"])) as driver:
    content = {name: list(map(dict, driver.execute_query(query).records)) for name, query in QUERIES.items()}
with lzma.open(sys.argv[1], "wt") as file:
    json.dump(content, file, default=lambda each: {"bytes": each.hex()})
