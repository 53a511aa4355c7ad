from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch
from scipy.stats import spearmanr

from moda_models.gnn.inputs import NetworkInputs
from moda_models.gnn.model import AttentionNetwork
from moda_models.gnn.settings import ModelSettings
from moda_models.gnn.training import train_network


@pytest.fixture(scope="module")
def network():
    """Importance falls with a structural feature, which a mean of neighbours cannot see and training must find."""
    rng = np.random.default_rng(0)
    structure = rng.normal(size=(400, 2))
    truth = rng.normal(0, 0.3, 400) - structure[:, 0]
    values = np.where(np.arange(400) < 300, truth, np.nan)[:, None]
    return NetworkInputs(
        np.array(nx.gnm_random_graph(400, 1600, seed=0).edges), structure, values, np.arange(400) < 5
    ), truth


def test_a_masked_value_reaches_no_feature(network):
    inputs, _ = network
    visible = inputs.has_values & (np.arange(400) % 3 > 0)
    changed = replace(inputs, values=np.where(visible[:, None], inputs.values, 99))
    np.testing.assert_array_equal(inputs.features(visible), changed.features(visible))
    assert not np.array_equal(inputs.features(inputs.has_values), changed.features(inputs.has_values))


def test_training_learns_what_holds_for_hidden_molecules(network):
    inputs, truth = network
    assert spearmanr(train_network(inputs, ModelSettings(), 0).prediction[300:], truth[300:]).statistic > 0.8


def test_skipping_edges_does_not_change_a_prediction(network):
    model, features, edges = (
        AttentionNetwork(3, ModelSettings()).eval(),
        torch.randn(400, 3),
        torch.tensor(network[0].edges.T),
    )
    few = torch.arange(400) < 7
    torch.testing.assert_close(
        model(features, edges, few)[1], model(features, edges, torch.ones(400, dtype=bool))[1][few]
    )


def test_with_too_few_measured_molecules_nothing_is_trained(network):
    trained = train_network(replace(network[0], is_seed=np.arange(400) < 297), ModelSettings(), 0)
    assert not trained.losses and np.isfinite(trained.prediction).all()
