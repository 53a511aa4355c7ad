"""Choosing communities, on the real values and, where the choice depends on them, on shuffled ones."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moda_graph.pipeline.feature_providers import OWN, context_of
from moda_graph.pipeline.model_inputs import member_arrays, network_inputs
from moda_graph.workspace.run_files import RunFiles
from moda_models.arrays import Integers
from moda_models.communities.percolation import find_communities
from moda_models.communities.settings import CommunitySettings
from moda_models.communities.weights import embedding_weights
from moda_models.errors import AnalysisError


def select(run: RunFiles, settings: CommunitySettings, embedding: NDArray[Any]) -> list[Integers]:
    """The communities under the chosen weights."""
    tensors = run.arrays("tensors")
    weights = tensors["weights"]
    if settings.weights != "overlap":
        if not embedding.size:
            raise AnalysisError(
                'Too few molecules were measured to learn an embedding; set communities.weights to "overlap".'
            )
        weights = embedding_weights(embedding, tensors["edges"]) * (weights if settings.weights == "product" else 1)
    return find_communities(
        len(embedding), tensors["edges"], weights, clique_size=settings.clique_size, max_size=settings.max_size
    )


def reselect(
    run: RunFiles, settings: CommunitySettings, strata: Integers, random_seed: int
) -> Iterator[tuple[Integers, list[Integers]]]:
    """Per shuffle of the values within `strata`: whose values each molecule got, and the communities then chosen."""
    from moda_models.gnn.ensemble import estimates, joint_embedding
    from moda_models.gnn.training import Member

    if 1 / (settings.reselections + 1) > settings.alpha:
        raise AnalysisError(
            f"With {settings.reselections} reselections no q-value can reach {settings.alpha:g}; set "
            f"communities.reselections to at least {int(np.ceil(1 / settings.alpha))}."
        )
    model = run.record.settings.model
    members = [Member.from_arrays(arrays, model) for arrays in member_arrays(run, OWN)]
    inputs, context, rng = network_inputs(run), context_of(run), np.random.default_rng(random_seed)
    measured, size = np.flatnonzero(inputs.has_values), len(inputs.values)
    for _ in range(settings.reselections):
        donors = np.arange(len(context.values))
        donors[measured[np.argsort(strata, kind="stable")]] = measured[np.lexsort([rng.random(len(strata)), strata])]
        shuffled = replace(inputs, values=inputs.values[donors[:size]]), replace(context, values=context.values[donors])
        yield donors[:size], select(run, settings, joint_embedding(estimates(members, *shuffled)))
