"""Training with the targets masked, so that what is learned holds for molecules without data."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray

from moda_models.arrays import Flags, Floats, Integers
from moda_models.errors import AnalysisError
from moda_models.gnn.inputs import NetworkInputs
from moda_models.gnn.model import AttentionNetwork
from moda_models.gnn.settings import ModelSettings

LEAST_TARGETS = 10
_VALIDATE_EVERY = 5


@dataclass(frozen=True)
class Trained:
    """A fitted network, and what it says of every molecule."""

    prediction: Floats  # in units of importance; meaningful only for molecules without values
    embedding: NDArray[np.float32]
    weights: dict[str, NDArray[np.float32]]
    losses: list[tuple[int, float, float]]  # epoch, training RMSE, validation RMSE, in standard deviations
    best_epoch: int


def train_network(
    inputs: NetworkInputs, settings: ModelSettings, random_seed: int, on_epoch: Callable[[], None] = lambda: None
) -> Trained:
    """Fit on measured molecules, stop on others, then predict with every measurement visible.

    Seeds are fitted too: without them, the neighbours of high values would seem to be the molecules that fell short.
    They never decide when to stop, since the network was grown around them and its shape gives them away.
    With too few measured molecules to learn from, the prediction is the neighbours' mean and there are no losses.
    """
    rng = np.random.default_rng(random_seed)
    targets = rng.permutation(np.flatnonzero(inputs.has_values & ~inputs.is_seed))
    if not inputs.has_values.any():
        raise AnalysisError("No molecule of the disease network has data; choose seeds nearer to what was measured.")
    if len(targets) < LEAST_TARGETS:
        untrained = inputs.features(inputs.has_values)[:, 0] * np.nanstd(inputs.values[:, 0]) + np.nanmean(
            inputs.values[:, 0]
        )
        return Trained(untrained.astype(float), np.zeros((len(untrained), 0), np.float32), {}, [], 0)
    split = int(np.clip(round(settings.validation_share * len(targets)), 1, len(targets) - 2))
    validation = _mask(inputs, targets[:split])
    training = np.flatnonzero(inputs.has_values & ~validation)
    known = inputs.values[training, 0]
    centre, spread = known.mean(), known.std() or 1.0
    truth = torch.tensor((inputs.values[:, 0] - centre) / spread, dtype=torch.float32)
    edges = torch.tensor(np.vstack([inputs.edges, inputs.edges[:, ::-1]]).T)
    available = inputs.has_values & ~validation
    validation_features = torch.from_numpy(inputs.features(available))

    def error(features: torch.Tensor, wanted: Flags) -> torch.Tensor:
        mask = torch.from_numpy(wanted)
        return torch.nn.functional.mse_loss(model(features, edges, mask)[0], truth[mask]).sqrt()

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(random_seed)
        model = AttentionNetwork(validation_features.shape[1], settings)
        optimiser = torch.optim.AdamW(model.parameters(), lr=settings.learning_rate)
        losses, best_loss, best_epoch, best_weights = [], np.inf, 0, model.state_dict()
        for epoch in range(1, settings.epochs + 1):
            masked = _mask(inputs, rng.permutation(training)[: max(1, int(settings.masked_share * len(training)))])
            model.train()
            optimiser.zero_grad()
            loss = error(torch.from_numpy(inputs.features(available & ~masked)), masked)
            torch.autograd.backward(loss)
            optimiser.step()
            on_epoch()
            if epoch % _VALIDATE_EVERY == 0 or epoch in (1, settings.epochs):
                model.eval()
                with torch.no_grad():
                    validation_loss = error(validation_features, validation).item()
                losses.append((epoch, loss.item(), validation_loss))
                if validation_loss < best_loss:
                    best_loss, best_epoch, best_weights = validation_loss, epoch, deepcopy(model.state_dict())
                elif epoch - best_epoch >= settings.patience:
                    break

    model.load_state_dict(best_weights)
    model.eval()
    with torch.no_grad():
        everyone = torch.ones(len(truth), dtype=torch.bool)
        prediction, embedding = model(torch.from_numpy(inputs.features(inputs.has_values)), edges, everyone)
    weights = {name: tensor.numpy() for name, tensor in best_weights.items()}
    return Trained(prediction.numpy().astype(float) * spread + centre, embedding.numpy(), weights, losses, best_epoch)


def _mask(inputs: NetworkInputs, rows: Integers) -> Flags:
    mask = np.zeros(len(inputs.values), bool)
    mask[rows] = True
    return mask
