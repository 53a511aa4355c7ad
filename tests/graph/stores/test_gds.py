import igraph
import numpy as np
import pandas as pd
import pytest
from writing import graph_file

from moda_graph import InputError


def assert_agrees_with_igraph(found, edges):
    graph = igraph.Graph.TupleList(edges[["source", "target"]].to_numpy()).simplify()
    found = found.set_index("id").loc[graph.vs["name"]]
    assert found["degree"].tolist() == graph.degree()
    np.testing.assert_allclose(found["pagerank"] / len(found), graph.pagerank(), rtol=1e-6)
    return found, graph


def test_the_knowledge_graphs_centralities_equal_igraphs_and_go_with_the_graph(published, driver, tmp_path):
    driver.execute_query("MATCH (a:Molecule {symbol: 'SIM1'}), (b:Metabolite) CREATE (a)-[:ACTS_ON]->(b)")
    table = published.gds("degree", "pagerank", "eigenvector", "betweenness", "leiden", "louvain")
    written = published.query(
        "MATCH (m:Molecule) RETURN m.id AS id, m.gds_degree AS degree, m.gds_pagerank AS pagerank, "
        "m.gds_leiden AS leiden, m.gds_louvain AS louvain"
    )
    edges = pd.read_parquet(published.path / "graph/relationships.parquet")
    found, graph = assert_agrees_with_igraph(table, edges)
    np.testing.assert_allclose(found["betweenness"], graph.betweenness(), rtol=1e-6)
    eigenvector = found["eigenvector"] / found["eigenvector"].max()
    np.testing.assert_allclose(eigenvector, graph.eigenvector_centrality(), atol=1e-3)
    found, _ = assert_agrees_with_igraph(written, edges)
    for column in ("leiden", "louvain"):
        assert graph.modularity(found[column].tolist()) > 0.95 * graph.community_multilevel().modularity
    assert published.query("central_molecules", limit=1)["id"][0] == found["pagerank"].idxmax()
    assert published.query("CALL gds.graph.list() YIELD graphName RETURN graphName").empty
    published.build(graph_file(tmp_path, {}), replace_graph=True)
    assert published.query("central_molecules").empty


def test_a_runs_centralities_stay_with_that_run(published, moda, server, demo):
    assert "SCORED" in moda("--neo4j", server.uri, "neo4j", "gds", "--run", "demo").stderr
    active = (
        "MATCH (m:Molecule) WHERE m.gds_run_degree IS NOT NULL "
        "RETURN m.id AS id, m.gds_run_degree AS degree, m.gds_run_pagerank AS pagerank"
    )
    published.publish("demo", name="other")
    assert published.query(active).empty
    published.use("demo")
    assert_agrees_with_igraph(published.query(active), demo.run.edges)
    with pytest.raises(InputError, match="did you mean 'pagerank'"):
        published.gds("page_rank")
