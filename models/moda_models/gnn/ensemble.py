"""An ensemble that tests itself: each member is kept from one fold of the measured molecules, and predicts it."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from moda_models.arrays import Floats, Integers
from moda_models.context.features import Context
from moda_models.gnn.inputs import NetworkInputs
from moda_models.gnn.settings import ModelSettings
from moda_models.gnn.training import Estimate, Member, choose_device, train_member, undivided
from moda_models.skill.folds import visible_without


@dataclass(frozen=True)
class Ensemble:
    members: list[Member]
    losses: list[list[tuple[int, float, float]]]
    held_out: Floats  # each measured molecule's prediction by the member that never saw it, else NaN
    held_out_ridge: Floats


def train_ensemble(
    inputs: NetworkInputs,
    context: Context,
    folds: Integers,
    settings: ModelSettings,
    random_seed: int,
    on_member: Callable[[], None] = lambda: None,
) -> Ensemble:
    """A member's fold takes no part in its features, fitting or stopping. Members train side by side."""
    members, losses, (held_out, ridge) = [], [], np.full((2, len(folds)), np.nan)
    seeds = np.random.SeedSequence(random_seed).generate_state(settings.ensemble).tolist()

    def train(fold: int) -> tuple[Member, list[tuple[int, float, float]]]:
        visible, unseen = visible_without(context.has_values, folds, fold), folds == fold
        features = context.features(visible)
        member, curve = train_member(inputs, context, features, visible, settings, seeds[fold])
        estimate = member.estimate(inputs, context, features, visible, unseen)
        held_out[unseen], ridge[unseen] = estimate.prediction, estimate.ridge
        return member, curve

    with undivided() as threads, ThreadPoolExecutor(threads if choose_device(settings).type == "cpu" else 1) as pool:
        for member, curve in pool.map(train, range(settings.ensemble)):
            members.append(member)
            losses.append(curve)
            on_member()
    return Ensemble(members, losses, held_out, ridge)


def estimates(members: list[Member], inputs: NetworkInputs, context: Context) -> list[Estimate]:
    """Each member's estimate with every measurement visible."""
    features, everyone = context.features(context.has_values), np.ones(len(inputs.values), bool)
    with undivided():
        return [member.estimate(inputs, context, features, context.has_values, everyone) for member in members]


def joint_embedding(members: list[Estimate]) -> NDArray[np.float16]:
    """The members' embeddings side by side, each about its mean."""
    return np.hstack([each.embedding - each.embedding.mean(axis=0) for each in members]).astype(np.float16)
