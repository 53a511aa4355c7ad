"""What is left of one compound's capacity when each gene in turn is lost."""

from collections.abc import Sequence

import numpy as np

from moda_models.arrays import Floats, Integers
from moda_models.flux.capacity import capacities
from moda_models.flux.compression import compress
from moda_models.flux.network import FluxNetwork
from moda_models.flux.program import NEGLIGIBLE, Program


def screen_genes(network: FluxNetwork, expression: Floats, compound: int) -> Floats:
    """The capacity with every gene, and then without each, for `expression` of genes x 1."""
    caps = network.caps(expression)
    changes = (network.caps_without(gene, expression, caps) for gene in range(len(expression)))
    return screen(network, caps[:, 0], compound, [(reactions, lowered[:, 0]) for reactions, lowered in changes])


def screen(network: FluxNetwork, caps: Floats, compound: int, changes: Sequence[tuple[Integers, Floats]]) -> Floats:
    """The capacity under `caps`, and then under each lowering of some reactions' caps, unless it is 0 or infinite.

    A change that leaves one best solution possible loses nothing. The few others are solved as samples are.
    """
    matrix, reactions, drained = network.with_drains(np.array([compound]))
    program = Program(matrix, presolve=True)
    program.limit(np.append(caps[reactions], np.full(len(drained), np.inf)))
    program.set_gains(np.repeat([0.0, 1], [len(reactions), len(drained)]))
    values = np.full(1 + len(changes), program.solve())
    if not NEGLIGIBLE < values[0] < np.inf:
        return np.where(values > NEGLIGIBLE, values, 0)
    fluxes = program.solution()[0][: len(reactions)]
    forward = np.arange(len(reactions)) < network.forward.sum()
    needed = np.abs(np.bincount(reactions, np.where(forward, fluxes, -fluxes), len(caps)))
    doubtful = [row for row, (changed, lowered) in enumerate(changes) if (needed[changed] > lowered + NEGLIGIBLE).any()]
    trials = np.tile(caps[:, None], 1 + len(doubtful))
    for column, row in enumerate(doubtful, 1):
        trials[changes[row][0], column] = changes[row][1]
    compressed = compress(network, trials, np.array([compound]))
    values[np.array([-1, *doubtful]) + 1] = capacities(compressed, compressed.drains)[0]
    return values
