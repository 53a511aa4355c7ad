import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize

from moda_models.communities import percolation
from moda_models.communities.attachment import attached
from moda_models.communities.hubs import giving_hubs, take_turns
from moda_models.communities.likeness import nearest_links
from moda_models.communities.percolation import find_communities
from moda_models.communities.weights import overlap_weights
from moda_models.errors import AnalysisError
from moda_models.sets.membership import as_matrix, members_of


def found(graph, weights=None, clique_size=3, max_size=10_000):
    edges = np.array(graph.edges)
    weights = np.ones(len(edges)) if weights is None else weights
    return {
        frozenset(each.tolist())
        for each in find_communities(len(graph), edges, weights, clique_size=clique_size, max_size=max_size)
    }


def networkxs(graph, clique_size=3, max_size=10_000):
    return {each for each in nx.community.k_clique_communities(graph, clique_size) if 4 <= len(each) <= max_size}


@pytest.mark.parametrize("clique_size", [3, 4, 5])
@pytest.mark.parametrize("seed", range(8))
def test_communities_equal_networkxs(seed, clique_size):
    graph = nx.gnp_random_graph(70, 0.1 * clique_size - 0.19, seed=seed)
    expected = networkxs(graph, clique_size)
    assert len(expected) > 1
    assert found(graph, clique_size=clique_size) == expected


@given(st.integers(3, 14), st.floats(0.2, 1), st.integers(3, 5), st.randoms(use_true_random=True))
def test_any_graph_gives_networkxs_communities(size, density, clique_size, random):
    graph = nx.gnp_random_graph(size, density, seed=random)
    graph.add_edge(0, 1)
    assert found(graph, clique_size=clique_size) == networkxs(graph, clique_size)


@pytest.mark.parametrize("seed", range(4))
def test_the_communities_of_every_threshold_are_kept(seed):
    graph = nx.gnp_random_graph(80, 0.16, seed=seed)
    weights = np.random.default_rng(seed).choice([0.1, 0.2, 0.4], graph.number_of_edges(), p=[0.25, 0.2, 0.55])
    levels = [
        networkxs(nx.Graph(np.array(graph.edges)[weights >= each].tolist()), max_size=20) for each in set(weights)
    ]
    assert len(set().union(*levels)) > max(map(len, levels))
    assert found(graph, weights, max_size=20) == set().union(*levels)


def test_overlap_equals_networkxs_jaccard_index():
    graph = nx.gnp_random_graph(60, 0.2, seed=0)
    np.testing.assert_allclose(
        overlap_weights(60, np.array(graph.edges)), [j for _, _, j in nx.jaccard_coefficient(graph, graph.edges)]
    )


def test_a_tree_has_no_community():
    assert found(nx.path_graph(9)) == set()


def test_too_many_cliques_are_refused(monkeypatch):
    monkeypatch.setattr(percolation, "MOST_CLIQUES", 1000)
    with pytest.raises(AnalysisError, match="too dense"):
        found(nx.complete_graph(30))


@pytest.mark.parametrize(("size", "sign"), [(1500, "neighbours"), (600, "cliques")])
def test_one_huge_clique_is_refused_before_any_training(size, sign):
    with pytest.raises(AnalysisError, match=f"too dense.*{sign}"):
        overlap_weights(size, np.column_stack(np.triu_indices(size, 1)))


def test_each_molecule_is_linked_to_its_eight_nearest_by_rare_traits():
    rng = np.random.default_rng(0)
    profiles = [(rng.random((60, 200)) < rng.uniform(0.02, 0.6, 200)).astype(float) for _ in range(2)]
    weighted = [normalize(each * np.log(61 / each.sum(axis=0).clip(1))) for each in profiles]
    cosines = normalize(np.hstack(weighted)) @ normalize(np.hstack(weighted)).T - np.eye(60)
    expected = {frozenset((row, other)) for row in range(60) for other in np.argsort(-cosines[row])[:8]}
    edges, weights = nearest_links([csr_array(each) for each in profiles])
    assert set(map(frozenset, edges.tolist())) == expected
    np.testing.assert_allclose(weights, cosines[*edges.T], atol=1e-4)


def test_a_large_family_of_identical_profiles_is_one_community():
    profile = csr_array(np.repeat(np.eye(3), [30, 5, 2], axis=0))
    communities = find_communities(37, *nearest_links([profile]), clique_size=3, max_size=150)
    assert [each.tolist() for each in communities] == [list(range(30)), list(range(30, 35))]


def test_a_molecule_joins_through_two_members_unless_it_is_linked_to_everything():
    links = np.zeros((7, 7))
    links[[0, 1], 4] = links[0, 5] = links[[0, 1, 2], 6] = 1
    degree = np.array([1, 1, 1, 1, 3, 1, 500])
    (joined,) = members_of(attached(as_matrix([np.arange(4)], 7), csr_array(links), degree, 0.2))
    assert joined.tolist() == [4]


def communities_led_by(*rows):
    table = pd.DataFrame(rows, columns=["grade", "family", "leading"]).assign(contrast="a vs b")
    return table.assign(community=table.index + 1)


def test_communities_that_only_changed_give_hubs_for_an_omic_without_a_finding():
    communities = communities_led_by(
        ("finding", "gene", ["g1"]),
        ("changed", "gene", ["g2"]),
        ("changed", "metabolite", ["m1"]),
        ("none", "mirna", ["r1"]),
    )
    families = pd.Series({"g1": "gene", "g2": "gene", "m1": "metabolite", "r1": "mirna"})
    assert giving_hubs(communities, families)["community"].tolist() == [1, 3]
    assert giving_hubs(communities[1:], families)["community"].tolist() == [2, 3]


def test_hubs_cover_many_communities_and_every_family_before_one_gives_many():
    genes = [("finding", "gene", [f"g{row}.{place}" for place in range(5)]) for row in range(40)]
    hubs = take_turns(communities_led_by(*genes, ("finding", "metabolite", ["m1", "g0.0"])), "leading", 20)
    assert len(hubs) == hubs["id"].nunique() == 20
    assert hubs["id"][:2].tolist() == ["g0.0", "m1"]
    assert hubs["community"].nunique() >= 13
