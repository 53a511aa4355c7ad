"""Read the active run's hubs and communities with py2neo, whose `graph.schema` fails on Neo4j 5."""

import os

from py2neo import Graph

graph = Graph(os.environ["NEO4J_URI"], auth=(os.environ.get("NEO4J_USERNAME", "neo4j"), os.environ["NEO4J_PASSWORD"]))

hubs = graph.nodes.match("Hub").order_by("_.score DESC", "_.id").all()
for hub in hubs:
    print(hub["symbol"], round(hub["score"], 3), "measured" if hub["measured"] else "not measured", sep="\t")

communities = graph.run(
    """
    MATCH (state:Moda)
    MATCH (:Run {name: state.active_run})<-[:FOUND_IN]-(c:Community {disease_related: true})<-[:MEMBER_OF]-(m:Molecule)
    RETURN c.rank AS community, c.q_value AS q_value, collect(m.symbol) AS members
    ORDER BY community
    """
).to_data_frame()
print(communities)
