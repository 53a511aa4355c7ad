import networkx as nx
import numpy as np
import pytest
from scipy.stats import spearmanr

from moda_models.hidden.folds import Folds
from moda_models.network.adjacency import adjacency
from moda_models.skill.baselines import neighbour_mean, random_walk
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
    np.testing.assert_allclose(random_walk(MATRIX, np.where(visible, importance, np.nan)), expected, atol=1e-4)


def test_skill_is_spearmans_correlation_and_a_groups_mean_is_none():
    truth, noise = np.random.default_rng(0).normal(size=(2, 500))

    def judged(truth, model, walk=noise, cells=ALIKE):
        return skill(truth, {"model": model, "random_walk": walk[: len(truth)]}, cells[: len(truth)], len(truth))

    found, kinds = judged(truth, truth + noise), np.arange(500) % 2
    assert found["model"] == pytest.approx(spearmanr(truth, truth + noise).statistic, abs=1e-4)
    assert state_of(found) == "skill shown"
    assert state_of(judged(truth, truth + noise, walk=truth + 1.1 * noise)) == "no better than a random walk"
    assert state_of(judged(truth + 9 * kinds, noise + 9 * kinds, cells=kinds)) == "no skill"
    assert state_of(judged(truth[:29], truth[:29])) == "untestable"


def test_the_interval_covers_zero_for_shuffled_values_though_neighbours_predict_each_other():
    rng, folds, missed = np.random.default_rng(0), Folds.deal(500, 0), 0
    for _ in range(300):
        values = rng.random(500)
        means = neighbour_mean(MATRIX, np.where(folds.visible, values[:, None], np.nan))
        found = skill(values, {"model": means[np.arange(500), folds.numbers]}, folds.numbers, 500)
        missed += not found["low"] < 0 < found["high"]
    assert 4 <= missed <= 24


def test_hit_rates_are_the_true_chances():
    held_out, noise = np.random.default_rng(0).normal(size=(2, 50_000))
    # The sum's top quarter starts at 0.954.
    np.testing.assert_allclose(hit_rates(held_out + noise, held_out, np.array([0, 0.954])), [0.17, 0.5], atol=0.03)
