"""What transcription factors and miRNAs have in common: genes, and weighted sums of their changes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from moda_models.arrays import Floats, Singles, column_blocks

FEWEST_TARGETS = 3
# With fewer, the number of regulators that a gene has would stand for their regulons, and explain them away.
_FEWEST_TO_COUNT = 100


class Genes(NamedTuple):
    """What the atlas says of each gene. Without an atlas, neither has a column."""

    levels: Singles  # how abundant and how variable it is
    axes: Singles  # orthogonal columns, along which genes change together; the leading one first


class Scores(NamedTuple):
    """Each is regulators x signatures, with NaN where too few targets have a value."""

    activity: Floats
    evidence: Floats


def traits_of(genes: Genes, targets: csr_array) -> Singles:
    """Standardised traits that make a gene likelier to change, whatever the cause: its levels, and its regulators."""
    regulators = np.bincount(targets.indices, minlength=targets.shape[1]) * (targets.shape[0] >= _FEWEST_TO_COUNT)
    traits = np.column_stack([genes.levels, np.log1p(regulators)])
    return np.asarray((traits - traits.mean(axis=0)) / traits.std(axis=0).clip(1e-6), np.float32)


def standard_errors(squared_weights: Singles | csr_array, measured: Singles) -> Singles:
    """Of weighted sums of independent genes with a variance of 1."""
    return np.asarray(np.sqrt(squared_weights @ measured).clip(1e-6))


def in_blocks(score: Callable[[Floats], Scores], values: Floats) -> Scores:
    """A few signatures at a time, which bounds the memory."""
    blocks = [score(np.ascontiguousarray(values[:, part])) for part in column_blocks(*values.shape)]
    activity, evidence = (np.asarray(np.hstack(each), float) for each in zip(*blocks, strict=True))
    return Scores(activity, evidence)


def where_judged(activity: Singles, evidence: Floats, targets_given: Singles) -> Scores:
    is_judged = targets_given >= FEWEST_TARGETS
    return Scores(np.where(is_judged, activity, np.nan), np.where(is_judged, evidence, np.nan))
