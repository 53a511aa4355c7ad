import igraph
import networkx as nx
import numpy as np
import pytest
from scipy.stats import spearmanr

from moda_models.network import topology


@pytest.mark.parametrize("seed", range(3))
def test_centralities_equal_networkxs(seed):
    graph = nx.gnm_random_graph(150, 220, seed=seed)
    found = topology.centralities(150, np.array(graph.edges), 0)
    eigenvector = nx.eigenvector_centrality(graph, max_iter=10_000, tol=1e-12)
    expected = [dict(graph.degree), nx.closeness_centrality(graph), nx.betweenness_centrality(graph), eigenvector]
    np.testing.assert_allclose(list(found.values()), [list(each.values()) for each in expected], atol=1e-7)


def test_sampled_centralities_keep_the_exact_order(monkeypatch):
    edges = np.array(nx.powerlaw_cluster_graph(2000, 4, 0.3, seed=0).edges)
    monkeypatch.setattr(topology, "CLOSENESS_SOURCES", 500)
    sampled = topology.centralities(2000, edges, 0)
    monkeypatch.setattr(topology, "CLOSENESS_SOURCES", 2000)
    monkeypatch.setattr(topology, "BETWEENNESS_SOURCES", 2000)
    exact = topology.centralities(2000, edges, 0)
    for name in ("closeness", "betweenness"):
        assert 0.95 < spearmanr(sampled[name], exact[name]).statistic < 1


def test_betweenness_holds_where_shortest_paths_are_too_many_for_single_precision():
    # 70 layers of 4, each joined in full to the next, give 4 ** 68 paths from end to end.
    graph = nx.lexicographic_product(nx.path_graph(70), nx.empty_graph(4))
    edges = np.array(nx.convert_node_labels_to_integers(graph).edges)
    expected = np.array(igraph.Graph(280, edges.tolist()).betweenness()) * 2 / (279 * 278)
    np.testing.assert_allclose(topology.centralities(280, edges, 0)["betweenness"], expected, rtol=1e-5)
