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
