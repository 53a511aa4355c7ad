"""Training one network. Its targets are masked, so what it learns holds for hidden molecules."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from threading import Lock
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from moda_models.arrays import Flags, Integers, Singles
from moda_models.errors import AnalysisError
from moda_models.gnn.inputs import NetworkInputs, Signature
from moda_models.gnn.model import GatedNetwork, Output
from moda_models.gnn.settings import ModelSettings

_VALIDATE_EVERY = 10
_THREAD_SETTING = Lock()
_LEAST_GAIN = 0.001
_WEIGHT_DECAY = 0.1
_IMAGINED = 10_000  # molecules that the regression got right, which hold the correction back where few are measured
Losses = list[tuple[int, float, float]]


def choose_device(settings: ModelSettings) -> torch.device:
    if settings.device == "cuda" and not torch.cuda.is_available():
        raise AnalysisError("PyTorch finds no GPU; install its CUDA build and a driver, or set the device to auto.")
    return torch.device("cuda" if settings.device != "cpu" and torch.cuda.is_available() else "cpu")


@contextmanager
def undivided() -> Iterator[None]:
    """Let no operation be split among threads, or its result would depend on the cores."""
    with _THREAD_SETTING:
        threads = torch.get_num_threads()
        torch.set_num_threads(1)
        try:
            yield
        finally:
            torch.set_num_threads(threads)


def output(
    network: GatedNetwork, inputs: NetworkInputs, signature: Signature, features: Singles, rows: Integers
) -> Output:
    """What the network says of these rows of a signature, in its `unit`."""
    places = signature.places[rows]
    # The network was grown around the seeds, so its shape would give their values away.
    places = np.where(inputs.is_seed[places], -1, places)
    own = signature.contributions[rows] / signature.unit, signature.descriptors[rows]
    result: Output = network(*tensors(network, features, inputs.directed_edges, places, *own))
    return result


def train_network(
    inputs: NetworkInputs, signatures: Sequence[Signature], settings: ModelSettings, seed: int
) -> tuple[GatedNetwork, Losses]:
    """Fit on one signature after another. Also gives epoch, training error and validation error.

    The loss is the normal negative log-likelihood, given as the error that would have it, where the regression's is 1.
    """
    rng, size = np.random.default_rng(seed), len(inputs.values)
    splits = [_split(each, settings.validation_share, seed) for each in signatures]
    with_training = [
        inputs.features(each.shown(split[0], size)) for each, split in zip(signatures, splits, strict=True)
    ]
    widths = (each.shape[1] for each in (with_training[0], signatures[0].contributions, signatures[0].descriptors))
    network = new_network(*widths, settings=settings, seed=seed).to(device := choose_device(settings))
    network.generator = torch.Generator(device).manual_seed(int(rng.integers(2**63)))

    def error(signature: Signature, features: Singles, wanted: Flags) -> torch.Tensor:
        rows = np.flatnonzero(wanted)
        (left,) = tensors(network, (signature.values[rows] - signature.prediction[rows]) / signature.unit)
        said = output(network, inputs, signature, features, rows)
        loss = ((((left - said.correction) / said.scale) ** 2 - 1) / 2 + said.scale.log()).mean()
        return loss + _IMAGINED / len(wanted) * said.correction.square().mean() / 2 if network.training else loss

    optimiser = torch.optim.AdamW(network.parameters(), settings.learning_rate, weight_decay=_WEIGHT_DECAY, fused=True)
    losses, best_loss, best_epoch, best_weights = [], np.inf, 0, network.state_dict()
    for epoch in range(1, settings.epochs + 1):
        signature, (training, _) = signatures[epoch % len(signatures)], splits[epoch % len(signatures)]
        masked = _some_of(training, settings.masked_share, rng)
        network.train()
        optimiser.zero_grad()
        loss = error(signature, inputs.features(signature.shown(training & ~masked, size)), masked)
        torch.autograd.backward(loss)
        optimiser.step()
        if epoch % _VALIDATE_EVERY == 0 or epoch in (1, settings.epochs):
            network.eval()
            with torch.no_grad():
                parts = zip(signatures, with_training, (split[1] for split in splits), strict=True)
                validation_loss = float(np.mean([error(*each).item() for each in parts]))
            losses.append((epoch, float(np.exp(loss.item())), float(np.exp(validation_loss))))
            if validation_loss < best_loss - _LEAST_GAIN:
                best_loss, best_epoch, best_weights = validation_loss, epoch, deepcopy(network.state_dict())
            elif epoch - best_epoch >= settings.patience:
                break
    network.load_state_dict(best_weights)
    return network.eval(), losses


def new_network(*widths: int, settings: ModelSettings, seed: int = 0) -> GatedNetwork:
    """Layers draw their first weights from PyTorch's one global generator, which is left as it was."""
    features, parts, descriptors = widths
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        return GatedNetwork(features, parts, descriptors, settings)


def _split(signature: Signature, share: float, seed: int) -> tuple[Flags, Flags]:
    """The molecules to fit and those to stop by: the same ones in all signatures of the same molecules."""
    usable = ~signature.folds.set_aside
    validation = _some_of(usable, share, np.random.default_rng(seed))
    return usable & ~validation, validation


def _some_of(among: Flags, share: float, rng: np.random.Generator) -> Flags:
    """At least one, and if there are several never all."""
    rows, chosen = rng.permutation(np.flatnonzero(among)), np.zeros(len(among), bool)
    chosen[rows[: max(1, min(round(share * len(rows)), len(rows) - 1))]] = True
    return chosen


def tensors(network: GatedNetwork, *arrays: NDArray[Any]) -> list[torch.Tensor]:
    """On the network's device."""
    singles = (each.astype(np.float32, copy=False) if each.dtype.kind == "f" else each for each in arrays)
    return [torch.from_numpy(each).to(network.gate.bias.device) for each in singles]
