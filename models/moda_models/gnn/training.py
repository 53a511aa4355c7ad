"""One member of the ensemble. It is trained with its targets masked, so what it learns holds for hidden molecules."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import asdict, dataclass
from threading import Lock
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray

from moda_models.arrays import Flags, Floats, Singles
from moda_models.context.features import Context
from moda_models.context.regression import Regression
from moda_models.errors import AnalysisError
from moda_models.gnn.inputs import NetworkInputs
from moda_models.gnn.model import GatedNetwork
from moda_models.gnn.settings import ModelSettings

_VALIDATE_EVERY = 5
_THREAD_SETTING, _GLOBAL_RANDOM = Lock(), Lock()
_LEAST_GAIN = 0.001
_UNIT = 12**-0.5  # the standard deviation of a percentile


class Estimate(NamedTuple):
    """A row per molecule. Predictions are in units of importance."""

    prediction: Floats
    ridge: Floats  # the regression alone
    gates: Singles
    embedding: Singles


def choose_device(settings: ModelSettings) -> torch.device:
    if settings.device == "cuda" and not torch.cuda.is_available():
        raise AnalysisError("PyTorch finds no GPU; install its CUDA build and a driver, or set the device to auto.")
    return torch.device("cuda" if settings.device != "cpu" and torch.cuda.is_available() else "cpu")


@contextmanager
def undivided() -> Iterator[int]:
    """Let no operation be split among threads, or its result would depend on the cores. Gives how many there were."""
    with _THREAD_SETTING:
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield threads
        finally:
            torch.set_num_threads(threads)


@dataclass(frozen=True)
class Member:
    regression: Regression
    network: GatedNetwork

    @classmethod
    def from_arrays(cls, arrays: dict[str, NDArray[Any]], settings: ModelSettings) -> Self:
        network = _new_network(arrays["encode.weight"].shape[1], len(arrays["gate.bias"]), settings, 0)
        network.load_state_dict({name: torch.tensor(arrays[name]) for name in network.state_dict()})
        return cls(Regression.from_arrays(arrays), network)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return asdict(self.regression) | {name: each.cpu().numpy() for name, each in self.network.state_dict().items()}

    def estimate(
        self, inputs: NetworkInputs, context: Context, features: Singles, visible: Flags, wanted: Flags
    ) -> Estimate:
        """What the member predicts for the `wanted` molecules from the `visible` ones, whose context is `features`."""
        size, device = len(inputs.values), self.network.gate.bias.device
        contributions = self.regression.contributions(features[:size], context.block_of_feature)
        arrays = (inputs.features(visible[:size]), contributions / _UNIT, inputs.directed_edges, wanted)
        self.network.eval()
        with torch.no_grad():
            prediction, embedding, gates = (each.cpu().numpy() for each in self.network(*_tensors(device, *arrays)))
        mean = self.regression.means[0]
        return Estimate(
            mean + _UNIT * prediction.astype(float), mean + contributions[wanted].sum(axis=1), gates, embedding
        )


def train_member(
    inputs: NetworkInputs, context: Context, features: Singles, visible: Flags, settings: ModelSettings, seed: int
) -> tuple[Member, list[tuple[int, float, float]]]:
    """Fit on the `visible` molecules. Also gives epoch, training RMSE and validation RMSE, in standard deviations.

    Seeds are fitted too: without them, the neighbours of high values would seem to be the molecules that fell short.
    They never decide when to stop, since the network was grown around them and its shape gives them away.
    """
    rng, size, device = np.random.default_rng(seed), len(inputs.values), choose_device(settings)
    regression = Regression.fit(features, context.values, visible)
    candidates = rng.permutation(np.flatnonzero(visible[:size] & ~inputs.is_seed))
    split = int(np.clip(round(settings.validation_share * len(candidates)), 1, len(candidates) - 2))
    validation = np.isin(np.arange(size), candidates[:split])
    training = visible[:size] & ~validation
    contributions, edges, truth, validation_features = _tensors(
        device,
        regression.contributions(features[:size], context.block_of_feature) / _UNIT,
        inputs.directed_edges,
        (inputs.values[:, 0] - regression.means[0]) / _UNIT,
        inputs.features(training),
    )

    def error(shown: torch.Tensor, wanted: Flags) -> torch.Tensor:
        (mask,) = _tensors(device, wanted)
        return torch.nn.functional.mse_loss(network(shown, contributions, edges, mask).prediction, truth[mask]).sqrt()

    network = _new_network(validation_features.shape[1], contributions.shape[1], settings, seed).to(device)
    network.generator = torch.Generator(device).manual_seed(int(rng.integers(2**63)))
    optimiser = torch.optim.AdamW(network.parameters(), lr=settings.learning_rate, fused=True)
    losses, best_loss, best_epoch, best_weights = [], np.inf, 0, network.state_dict()
    for epoch in range(1, settings.epochs + 1):
        masked = np.zeros(size, bool)
        masked[rng.permutation(np.flatnonzero(training))[: max(1, int(settings.masked_share * training.sum()))]] = 1
        network.train()
        optimiser.zero_grad()
        loss = error(_tensors(device, inputs.features(training & ~masked))[0], masked)
        torch.autograd.backward(loss)
        optimiser.step()
        if epoch % _VALIDATE_EVERY == 0 or epoch in (1, settings.epochs):
            network.eval()
            with torch.no_grad():
                validation_loss = error(validation_features, validation).item()
            losses.append((epoch, loss.item(), validation_loss))
            if validation_loss < best_loss - _LEAST_GAIN:
                best_loss, best_epoch, best_weights = validation_loss, epoch, deepcopy(network.state_dict())
            elif epoch - best_epoch + 1 >= settings.patience:
                break
    network.load_state_dict(best_weights)
    return Member(regression, network), losses


def _new_network(features: int, parts: int, settings: ModelSettings, seed: int) -> GatedNetwork:
    """Layers draw their first weights from PyTorch's one global generator, which members must take in turn."""
    with _GLOBAL_RANDOM, torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return GatedNetwork(features, parts, settings)


def _tensors(device: torch.device, *arrays: NDArray[Any]) -> list[torch.Tensor]:
    return [
        torch.from_numpy(each.astype(np.float32, copy=False) if each.dtype.kind == "f" else each).to(device)
        for each in arrays
    ]
