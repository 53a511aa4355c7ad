import networkx as nx
import numpy as np
import pytest
from moda_models.skill.folds import assign_folds
from scipy.stats import spearmanr

from moda_models.network.adjacency import adjacency
from moda_models.skill.baselines import held_out_baselines, random_walk
from moda_models.skill.verdict import hit_rates, skill, state_of

GRAPH = nx.connected_watts_strogatz_graph(500, 6, 0.3, seed=0)
MATRIX = adjacency(500, np.array(GRAPH.edges))
ALIKE = np.zeros(500, int)


def test_the_walk_is_a_ratio_of_two_personalised_pageranks():
    importance, visible = np.random.default_rng(0).random(500), np.arange(500) % 3 == 0

    def walk(start):
        ranks = nx.pagerank(GRAPH, 0.7, dict(enumerate(start)), tol=1e-12)
        return np.array([ranks[node] for node in range(500)]) * start.sum()

    expected = walk(importance * visible) / walk(visible * 1.0)
    np.testing.assert_allclose(random_walk(MATRIX, importance, visible), expected, atol=1e-5)


def test_skill_is_spearmans_correlation_and_a_groups_mean_is_none():
    truth, noise = np.random.default_rng(0).normal(size=(2, 500))
    found = skill(truth, {"model": truth + noise}, ALIKE)
    assert found["model"] == pytest.approx(spearmanr(truth, truth + noise).statistic, abs=1e-4)
    kinds = np.arange(500) % 2
    assert state_of(found) == "skill shown"
    assert state_of(skill(truth + 9 * kinds, {"model": noise + 9 * kinds}, kinds)) == "no skill"
    assert state_of(skill(truth[:99], {"model": truth[:99]}, ALIKE[:99])) == "untestable"


def test_the_interval_covers_zero_for_shuffled_values_though_neighbours_predict_each_other():
    rng, folds, missed = np.random.default_rng(0), assign_folds(ALIKE == 0, ALIKE, 5, 0), 0
    for _ in range(300):
        importance = rng.random(500)
        found = skill(importance, {"model": held_out_baselines(MATRIX, importance, folds)["neighbour_mean"]}, folds)
        missed += not found["low"] < 0 < found["high"]
    assert 4 <= missed <= 24


def test_hit_rates_are_the_true_chances():
    held_out, noise = np.random.default_rng(0).normal(size=(2, 50_000))
    # The sum's top quarter starts at 0.954.
    np.testing.assert_allclose(hit_rates(held_out + noise, held_out, np.array([0, 0.954])), [0.17, 0.5], atol=0.03)
