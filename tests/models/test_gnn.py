import networkx as nx
import numpy as np
import pytest
import torch
from moda_models.context.features import Context
from moda_models.context.layers import Layer, connectivity
from moda_models.context.regression import Regression
from moda_models.skill.folds import assign_folds
from scipy.stats import spearmanr

from moda_models.errors import AnalysisError
from moda_models.gnn.ensemble import estimates, train_ensemble
from moda_models.gnn.inputs import NetworkInputs
from moda_models.gnn.model import GatedNetwork
from moda_models.gnn.settings import ModelSettings
from moda_models.gnn.training import Member, choose_device
from moda_models.network.adjacency import adjacency

SIZE = 400
ROWS = np.arange(SIZE)
GRAPH = nx.gnm_random_graph(SIZE, 1600, seed=0)
EDGES = np.array(GRAPH.edges)
STRUCTURE = np.random.default_rng(0).normal(size=(SIZE, 2))
# Importance falls with a structural feature, which the context cannot see and training must find.
TRUTH = 0.5 + 0.25 * (np.random.default_rng(1).normal(0, 0.3, SIZE) - STRUCTURE[:, 0])
VALUES = np.where((ROWS < 300)[:, None], np.column_stack([TRUTH, np.sin(ROWS)]), np.nan)
FOLDS = assign_folds((ROWS >= 5) & (ROWS < 300), ROWS * 0, 1, 0)
ONE = ModelSettings(ensemble=1, learning_rate=0.02)


def given(values):
    layer = Layer("links", "links", adjacency(SIZE, EDGES), ROWS < 300)
    context = Context((layer, connectivity([layer], ROWS * 0)), values)
    return NetworkInputs(EDGES, STRUCTURE, values, ROWS < 5), context


def test_the_context_is_the_mean_of_the_neighbours_without_the_molecule_itself():
    context, known = given(VALUES)[1], VALUES[:, 0] - np.nanmean(VALUES[:, 0])

    def measured(node):
        return [other for other in GRAPH[node] if other < 300]

    for row in (7, 350):
        paths = [
            (1 / (len(measured(via)) + 4), known[end]) for via in GRAPH[row] for end in measured(via) if end != row
        ]
        near = known[measured(row)].sum() / (len(measured(row)) + 4)
        far = sum(weight * value for weight, value in paths) / (sum(weight for weight, _ in paths) + 0.5)
        np.testing.assert_allclose(context.features(context.has_values)[row, [0, 2]], [near, far], atol=1e-6)


def test_the_drivers_add_up_to_the_features():
    context, coefficients = given(VALUES)[1], np.array([1.0, -2, 3, 0.5, 0, 0, 0, 0])
    for row in (7, 350):
        total = sum(each.amounts.sum() for _, each in context.influences(row, coefficients))
        assert total == pytest.approx(context.features(context.has_values)[row] @ coefficients, abs=1e-5)


def test_the_regression_finds_importance_that_follows_the_size_of_a_change():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(2000, 20)).astype(np.float32)
    change = features[:, 0] + rng.normal(0, 0.5, 2000)
    fitted = Regression.fit(features, np.column_stack([np.abs(change), change]), np.arange(2000) < 1000)
    predicted = fitted.contributions(features[1000:], np.arange(20) // 10)
    assert np.corrcoef(predicted[:, 0], np.abs(change[1000:]))[0, 1] > 0.6 and predicted[:, 1].std() < 0.1


def test_a_held_out_molecules_own_values_do_not_reach_its_prediction():
    def held_out(changed):
        values = np.where(changed[:, None], -3 * VALUES, VALUES)
        return train_ensemble(*given(values), FOLDS, ONE, 0).held_out

    before = held_out(ROWS < 0)
    assert np.isfinite(before).sum() == 59
    np.testing.assert_array_equal(held_out(FOLDS == 0), before)
    assert not np.allclose(held_out(np.flatnonzero(FOLDS < 0)[9] == ROWS), before, equal_nan=True)


@pytest.mark.parametrize(
    "changes", [{}, {"architecture": "gcn"}, {"architecture": "sage"}, {"batch_edges": 500}], ids=str
)
def test_training_learns_what_holds_for_hidden_molecules_and_its_weights_can_be_kept(changes):
    settings, inputs = ONE.model_copy(update=changes), given(VALUES)
    (member,) = train_ensemble(*inputs, FOLDS, settings, 0).members
    estimate, restored = estimates([member, Member.from_arrays(member.to_arrays(), settings)], *inputs)
    assert spearmanr(estimate.prediction[300:], TRUTH[300:]).statistic > 0.8
    assert spearmanr(estimate.ridge[300:], TRUTH[300:]).statistic < 0.3
    np.testing.assert_array_equal(restored.prediction, estimate.prediction)


def test_members_that_train_side_by_side_equal_those_that_take_turns():
    def held_out(threads):
        torch.set_num_threads(threads)
        folds = assign_folds((ROWS >= 5) & (ROWS < 300), ROWS * 0, 3, 0)
        return train_ensemble(*given(VALUES), folds, ModelSettings(ensemble=3, batch_edges=1000), 0).held_out

    usual = torch.get_num_threads()
    np.testing.assert_array_equal(held_out(1), held_out(3))
    torch.set_num_threads(usual)


def test_training_cannot_read_a_targets_value_from_its_neighbours():
    noise = np.where(np.isnan(VALUES), np.nan, np.random.default_rng(2).random(VALUES.shape))
    (losses,) = train_ensemble(*given(noise), FOLDS, ONE.model_copy(update={"patience": 100}), 0).losses
    assert losses[-1][0] == 100 and min(validation for *_, validation in losses) > 0.85


@pytest.mark.parametrize("architecture", ["attention", "gcn", "sage"])
def test_neither_skipping_edges_nor_batches_change_a_prediction(architecture):
    model = GatedNetwork(3, 2, ModelSettings(architecture=architecture)).eval()
    inputs = torch.randn(SIZE, 3), torch.randn(SIZE, 2), torch.tensor(given(VALUES)[0].directed_edges)
    few, everyone = torch.arange(SIZE) < 7, torch.ones(SIZE, dtype=bool)
    whole = model(*inputs, everyone).embedding
    torch.testing.assert_close(model(*inputs, few).embedding, whole[few])
    model.batch_edges = 500
    torch.testing.assert_close(model(*inputs, everyone).embedding, whole)


@pytest.mark.parametrize("scale", [1, 300], ids=["ordinary", "scores that would overflow"])
def test_fused_attention_has_the_values_and_gradients_of_pygs_layer(scale):
    layer = GatedNetwork(3, 2, ModelSettings()).first.double()
    states = tuple((scale * torch.randn(2, SIZE, 16, dtype=torch.double)).requires_grad_())
    edges, weights = torch.tensor(given(VALUES)[0].directed_edges), torch.randn(SIZE, 16)
    edges = edges[:, edges[1] % 3 > 0]
    fused, plain = (
        (out, torch.autograd.grad((out * weights).sum(), [*states, *layer.parameters()]))
        for out in (layer(states, edges), type(layer).__bases__[-1].forward(layer, states, edges))
    )
    torch.testing.assert_close(fused, plain)


def test_a_gpu_is_taken_if_there_is_one_and_demanded_only_on_request(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert [choose_device(ModelSettings(device=each)).type for each in ("auto", "cpu")] == ["cuda", "cpu"]
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device(ModelSettings()).type == "cpu"
    with pytest.raises(AnalysisError, match="finds no GPU"):
        choose_device(ModelSettings(device="cuda"))
