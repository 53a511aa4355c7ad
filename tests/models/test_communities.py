from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from moda_models.communities.ranking import Contrast, judge_communities
from moda_models.communities.significance import Evidence, degree_strata, is_differential, stands_out
from scipy import stats

from moda_models.communities import percolation
from moda_models.communities.percolation import find_communities
from moda_models.communities.settings import CommunitySettings
from moda_models.communities.weights import overlap_weights
from moda_models.errors import AnalysisError
from moda_models.importance.two_groups import TwoGroups


def found(graph, weights=None, clique_size=3, max_size=10_000):
    edges = np.array(graph.edges)
    weights = overlap_weights(len(graph), edges) if weights is None else weights
    return {
        frozenset(each.tolist())
        for each in find_communities(len(graph), edges, weights, clique_size=clique_size, max_size=max_size)
    }


@pytest.mark.parametrize("clique_size", [3, 4, 5])
@pytest.mark.parametrize("seed", range(8))
def test_communities_equal_networkxs(seed, clique_size):
    graph = nx.gnp_random_graph(70, 0.1 * clique_size - 0.19, seed=seed)
    expected = set(nx.community.k_clique_communities(graph, clique_size))
    assert len(expected) > 1 and found(graph, clique_size=clique_size) == expected


@given(st.integers(3, 14), st.floats(0.2, 1), st.integers(3, 5), st.randoms(use_true_random=True))
def test_any_graph_gives_networkxs_communities_however_it_is_numbered(size, density, clique_size, random):
    graph = nx.gnp_random_graph(size, density, seed=random)
    graph.add_edge(0, 1)
    assert found(graph, clique_size=clique_size) == set(nx.community.k_clique_communities(graph, clique_size))
    numbers = random.sample(range(size), size)
    split = found(graph, clique_size=clique_size, max_size=5)
    renumbered = found(nx.relabel_nodes(graph, dict(enumerate(numbers))), clique_size=clique_size, max_size=5)
    assert renumbered == {frozenset(numbers[each] for each in members) for members in split}
    assert all(len(each) <= 10 and nx.is_biconnected(graph.subgraph(each)) for each in split)


@pytest.mark.parametrize("seed", range(5))
def test_only_large_communities_are_split_and_each_split_equals_networkxs(seed):
    graph = nx.gnp_random_graph(80, 0.16, seed=seed)
    weights = np.random.default_rng(seed).random(graph.number_of_edges())
    nx.set_edge_attributes(graph, dict(zip(graph.edges, weights, strict=True)), "weight")

    def split(part, step):
        for members in nx.community.k_clique_communities(part, 3):
            if len(members) <= 12:
                yield members
                continue
            # Edges between members that belong to another community's triangles must not come along.
            triangles = nx.Graph()
            for clique in (c for c in nx.enumerate_all_cliques(part.subgraph(members)) if len(c) == 3):
                nx.add_star(triangles, list(map(frozenset, combinations(clique, 2))))
            own = max(nx.connected_components(triangles), key=lambda pairs: len(frozenset().union(*pairs)))
            yield from split(
                graph.edge_subgraph(e for e in map(tuple, own) if graph.edges[e]["weight"] >= step / 100), step + 1
            )

    assert max(map(len, nx.community.k_clique_communities(graph, 3))) > 12
    assert found(graph, weights, max_size=12) == set(split(graph, 1))


def test_overlap_equals_networkxs_jaccard_index():
    graph = nx.gnp_random_graph(60, 0.2, seed=0)
    np.testing.assert_allclose(
        overlap_weights(60, np.array(graph.edges)), [j for _, _, j in nx.jaccard_coefficient(graph, graph.edges)]
    )


def test_a_uniform_complex_survives_and_a_tree_has_no_community():
    assert found(nx.complete_graph(50), max_size=40) == {frozenset(range(50))}
    assert found(nx.path_graph(9)) == set()


def test_too_many_cliques_are_refused(monkeypatch):
    monkeypatch.setattr(percolation, "MOST_CLIQUES", 1000)
    with pytest.raises(AnalysisError, match="too dense"):
        found(nx.complete_graph(30))


def test_standing_out_equals_drawing_from_the_strata():
    rng = np.random.default_rng(0)
    strata = np.arange(400) // 200
    values = rng.normal(strata, 1)
    scores = stats.norm.ppf((stats.rankdata(values) - 0.5) / 400)
    groups = [np.r_[rng.choice(200, 3), 200 + rng.choice(200, 4)] for _ in range(10)]
    draws = rng.choice(scores[:200], (100_000, 3)).sum(axis=1) + rng.choice(scores[200:], (100_000, 4)).sum(axis=1)
    np.testing.assert_allclose(
        stands_out(groups, strata, values, None), [(draws >= scores[g].sum()).mean() for g in groups], atol=0.02
    )


def test_a_group_does_not_stand_out_by_its_degree_but_may_by_its_direction():
    degree, group = np.arange(1000.0), np.arange(900, 1000, 10)
    importance, direction = degree // 100 + degree % 7 / 7, np.sin(degree)
    strata = degree_strata(np.zeros(1000, int), degree)
    assert stands_out([group], strata * 0, importance, direction)[0] < 1e-6
    assert stands_out([group], strata, importance, direction)[0] > 0.05
    direction[group] -= 3
    assert stands_out([group], strata, importance, direction)[0] < 1e-6


@pytest.mark.parametrize("shared", [15, 6, 0], ids=["paired", "partly paired", "unpaired"])
@pytest.mark.parametrize("batches", [0, 1])
def test_co_expression_alone_is_not_differential(shared, batches):
    groups, rng = list(np.arange(100).reshape(10, 10)), np.random.default_rng(0)
    patients, is_case = np.r_[0:15, 15 - shared : 30 - shared], np.arange(30) < 15

    def p_values(effect):
        batch = (rng.random((30, batches)) < 0.3 + 0.4 * is_case[:, None]).astype(float)
        modules = rng.normal(size=(30, 10)) + rng.normal(size=(30, 10))[patients] + 3 * batch.sum(axis=1, keepdims=True)
        values = modules.repeat(10, axis=1) + rng.normal(0, 0.3, (30, 100))
        values[is_case, :10] += effect
        outcome = TwoGroups(is_case, patients, batch)
        return is_differential(
            groups, 100, [Evidence(outcome.model(values), outcome.units, np.arange(100))], 200, np.random.default_rng(0)
        )

    assert sum(p_values(0).min() <= 0.05 for _ in range(200)) <= 18
    assert np.median([p_values(5)[0] for _ in range(9)]) <= 0.05


def test_percolation_that_would_take_too_long_is_refused(monkeypatch):
    graph = nx.complete_graph(60)
    monkeypatch.setattr(percolation, "MOST_VISITS", 3 * 1770)
    assert found(graph, max_size=20) == set()
    with pytest.raises(AnalysisError, match="reasonable time"):
        found(graph, np.random.default_rng(0).random(1770), max_size=20)


@pytest.mark.parametrize(("size", "sign"), [(1500, "neighbours"), (600, "cliques")])
def test_one_huge_clique_is_refused_before_any_training(size, sign):
    with pytest.raises(AnalysisError, match=f"too dense.*{sign}"):
        overlap_weights(size, np.column_stack(np.triu_indices(size, 1)))


def test_communities_that_were_chosen_for_their_values_pass_only_the_plain_test():
    rng = np.random.default_rng(0)
    molecules = pd.DataFrame({"importance": rng.random(600), "direction": np.nan, "degree": 1.0, "kind": 0})
    molecules["score"] = molecules["importance"]

    def choose(donors):
        return donors, np.array_split(np.argsort(molecules["importance"].to_numpy()[donors]), 60)

    chosen, shuffles = choose(np.arange(600))[1], [choose(rng.permutation(600)) for _ in range(20)]

    def findings(reselected):
        unsigned = Contrast(None, molecules["importance"].to_numpy(), np.full(600, np.nan), np.zeros(600, bool))
        return sum(
            judge_communities(chosen, molecules, [unsigned], CommunitySettings(), 0, reselected)["q_value"] <= 0.05
        )

    assert findings([]) > 5 and findings(shuffles) == 0
    assert findings([(donors, chosen) for donors, _ in shuffles]) > 5
