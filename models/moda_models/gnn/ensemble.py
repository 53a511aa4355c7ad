"""One or more trained networks, and what they say together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from numpy.typing import NDArray

from moda_models.arrays import Floats, Singles
from moda_models.gnn.inputs import NetworkInputs, Signature
from moda_models.gnn.model import GatedNetwork
from moda_models.gnn.settings import ModelSettings
from moda_models.gnn.training import Losses, new_network, output, tensors, train_network, undivided


class Estimate(NamedTuple):
    """A row per molecule of a signature."""

    mean: Floats
    scale: Floats
    gates: Singles


@dataclass(frozen=True)
class Ensemble:
    members: list[GatedNetwork]

    @classmethod
    def train(
        cls, inputs: NetworkInputs, signatures: Sequence[Signature], settings: ModelSettings, random_seed: int
    ) -> tuple[Self, list[Losses]]:
        """On the signatures that the networks will speak for; if there is none, on the rest, for the embedding."""
        taught = [each for each in signatures if each.folds.is_for_network] or signatures
        seeds = np.random.SeedSequence(random_seed).generate_state(settings.ensemble).tolist()
        with undivided():
            members, losses = zip(*(train_network(inputs, taught, settings, seed) for seed in seeds), strict=True)
        return cls(list(members)), list(losses)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], settings: ModelSettings) -> Self:
        features, parts = arrays["0/encode.weight"].shape[1], len(arrays["0/gate.bias"])
        widths = features, parts, arrays["0/encode_own.weight"].shape[1] - parts
        members = [new_network(*widths, settings=settings).eval() for _ in range(settings.ensemble)]
        for number, member in enumerate(members):
            member.load_state_dict({name: torch.tensor(arrays[f"{number}/{name}"]) for name in member.state_dict()})
        return cls(members)

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        return {
            f"{number}/{name}": each.cpu().numpy()
            for number, member in enumerate(self.members)
            for name, each in member.state_dict().items()
        }

    def estimate(self, inputs: NetworkInputs, signature: Signature) -> Estimate:
        """The molecules that were set aside are predicted without any of them, and the rest with every value."""
        mean, scale = signature.prediction.copy(), np.full(len(signature.places), signature.unit)
        gates, set_aside = np.ones_like(signature.contributions), signature.folds.set_aside
        if not signature.folds.is_for_network:
            return Estimate(mean, scale, gates)
        judges = np.flatnonzero(set_aside)
        others = np.setdiff1d(np.arange(len(mean)), judges)
        with undivided(), torch.no_grad():
            for rows, visible in ((judges, ~set_aside), (others, np.ones_like(set_aside))):
                features = inputs.features(signature.shown(visible, len(inputs.values)))
                said = [output(member, inputs, signature, features, rows) for member in self.members]
                correction, factor, gates[rows] = (
                    torch.stack(each).mean(dim=0).cpu().numpy() for each in zip(*said, strict=True)
                )
                mean[rows] += signature.unit * correction
                scale[rows] *= factor
        return Estimate(mean, scale, gates)

    def embedding(self, inputs: NetworkInputs, values: Floats) -> NDArray[np.float16]:
        """Of the disease network, given these values: the members' side by side, each about its mean."""
        arrays = inputs.features(values), inputs.directed_edges, np.arange(len(values))
        with undivided(), torch.no_grad():
            joint = np.hstack([each.embed(*tensors(each, *arrays)).cpu().numpy() for each in self.members])
        return np.asarray(joint - joint.mean(axis=0), np.float16)
