import networkx as nx
import numpy as np
import pytest
import torch
from scipy.stats import spearmanr

from moda_models.errors import AnalysisError
from moda_models.gnn.ensemble import Ensemble
from moda_models.gnn.inputs import NetworkInputs, Signature
from moda_models.gnn.model import GatedNetwork
from moda_models.gnn.settings import ModelSettings
from moda_models.gnn.training import choose_device
from moda_models.hidden.folds import Folds

SIZE, MEASURED = 12_000, 10_000
ROWS = np.arange(SIZE)
RNG = np.random.default_rng(0)
EDGES = np.array(nx.gnm_random_graph(SIZE, 6000, seed=0).edges)
STRUCTURE, DESCRIPTORS, CONTRIBUTIONS = RNG.normal(size=(3, SIZE, 2)).astype(np.float32)
# The regression trusts a useless block and misses a structural feature, and its error grows with a descriptor.
MEAN, SCALE = CONTRIBUTIONS[:, 0] - STRUCTURE[:, 0], 0.4 * np.exp(0.7 * DESCRIPTORS[:, 0])
TRUTH = MEAN + SCALE * RNG.normal(size=SIZE)
FOLDS = Folds.deal(MEASURED, 0)
INPUTS = NetworkInputs(EDGES, STRUCTURE, np.where(ROWS < MEASURED, TRUTH, np.nan)[:, None], ROWS < 5)
QUICK = ModelSettings(epochs=100, learning_rate=0.03)


def signature(values, contributions=CONTRIBUTIONS, folds=FOLDS):
    prediction = contributions.sum(axis=1, dtype=float)
    return Signature(values[: len(folds.numbers)], folds, prediction, contributions, DESCRIPTORS, ROWS)


def estimate(given, settings=QUICK):
    return Ensemble.train(INPUTS, [given], settings, 0)[0].estimate(INPUTS, given)


def test_a_held_out_molecules_own_values_do_not_reach_its_prediction():
    def held_out(changed):
        values = np.where(np.isin(ROWS, changed), -3 * TRUTH, TRUTH)
        return np.array(estimate(signature(values), ModelSettings(epochs=10))[:2])[:, :MEASURED][:, FOLDS.judges]

    before = held_out([])
    assert before.shape == (2, 2000)
    np.testing.assert_array_equal(held_out(np.flatnonzero(FOLDS.judges)), before)
    assert not np.allclose(held_out(np.flatnonzero(~FOLDS.judges)[9]), before)


@pytest.mark.parametrize(
    "changes", [{"ensemble": 2}, {"architecture": "gcn"}, {"architecture": "sage"}, {"batch_edges": 2000}], ids=str
)
def test_training_learns_what_the_regression_left_and_its_weights_can_be_kept(changes):
    settings, given = QUICK.model_copy(update=changes), signature(TRUTH)
    ensemble = Ensemble.train(INPUTS, [given], settings, 0)[0]
    found, hidden = ensemble.estimate(INPUTS, given), ROWS >= MEASURED
    assert spearmanr(found.mean[hidden], MEAN[hidden]).statistic > 0.9
    assert spearmanr(given.prediction[hidden], MEAN[hidden]).statistic < 0.6
    assert spearmanr(found.scale[hidden], SCALE[hidden]).statistic > 0.8
    assert found.gates[:, 1].mean() < 0.4 < found.gates[:, 0].mean()
    restored = Ensemble.from_arrays(ensemble.to_arrays(), settings).estimate(INPUTS, given)
    np.testing.assert_array_equal(restored.mean, found.mean)


def test_with_few_measurements_the_regression_speaks_alone():
    given = signature(TRUTH, folds=Folds.deal(300, 0))
    found = estimate(given, ModelSettings(epochs=10))
    assert np.array_equal(found.mean, given.prediction) and np.ptp(found.scale) == 0


def test_training_cannot_read_a_targets_value_from_its_neighbours():
    noise = signature(np.random.default_rng(2).normal(size=SIZE), 0 * CONTRIBUTIONS)
    (losses,) = Ensemble.train(INPUTS, [noise], QUICK.model_copy(update={"patience": 100}), 0)[1]
    assert losses[-1][0] == 100 and min(validation for *_, validation in losses) > 0.9


@pytest.mark.parametrize("architecture", ["attention", "gcn", "sage"])
def test_neither_skipping_edges_nor_batches_change_an_embedding(architecture):
    model = GatedNetwork(3, 2, 1, ModelSettings(architecture=architecture)).eval()
    inputs = torch.randn(SIZE, 3), torch.tensor(INPUTS.directed_edges)
    whole = model.embed(*inputs, torch.arange(SIZE))
    torch.testing.assert_close(model.embed(*inputs, torch.arange(7)), whole[:7])
    model.batch_edges = 500
    torch.testing.assert_close(model.embed(*inputs, torch.arange(SIZE)), whole)


@pytest.mark.parametrize("scale", [1, 300], ids=["ordinary", "scores that would overflow"])
@pytest.mark.parametrize("least_edges", [0, 10**9], ids=["threads", "one thread"])
def test_fused_attention_has_the_values_and_gradients_of_pygs_layer(scale, least_edges, monkeypatch):
    monkeypatch.setattr("moda_models.gnn.attention._LEAST_EDGES_FOR_THREADS", least_edges)
    layer = GatedNetwork(3, 2, 1, ModelSettings()).first.double()
    states = tuple((scale * torch.randn(2, SIZE, 16, dtype=torch.double)).requires_grad_())
    edges, weights = torch.tensor(INPUTS.directed_edges), torch.randn(SIZE, 16)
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
