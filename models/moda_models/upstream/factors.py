"""Which transcription factors moved their targets, and the genes that are expressed with them."""

import numpy as np
from scipy.sparse import csr_array

from moda_models.arrays import Floats, Integers, Singles
from moda_models.upstream.changes import Changes
from moda_models.upstream.regulons import Genes, Scores, in_blocks, standard_errors, traits_of, where_judged

_LIMIT = 5
# Of the joint fit, in which every regulon has unit length.
_PENALTY = 0.5
# What the atlas predicts of the factor's own gene: its change counts in the activity, its size in the evidence.
_PREDICTED_CHANGE, _PREDICTED_SIZE = 0.5, 1.25
# Factors with many known targets are more often the cause. Without a cap, SP1 and TP53 would be in every list.
_LOG_TARGETS, _MOST_TARGETS = 1.5, 500


def unmixing_of(targets: csr_array) -> Floats:
    """(RR' + penalty)^-1 of the regulons R, with their signs and without: the slow part of the joint fits."""
    overlaps = [(regulons @ regulons.T).toarray() for regulons in map(_of_unit_length, (targets, abs(targets)))]
    return np.asarray(np.linalg.inv(np.stack(overlaps) + _PENALTY * np.eye(targets.shape[0])), float)


def score_factors(targets: csr_array, unmixing: Singles, own: Integers, genes: Genes, values: Floats) -> Scores:
    """`targets` is factors x genes, with signs; `own` is each factor's gene; `values` is genes x signatures.

    No factor's gene is a reference, and each has no weight in its own sums. So its value cannot reach its scores.
    """
    is_reference = ~np.isin(np.arange(len(values)), own)
    traits, members = traits_of(genes, targets), abs(targets)
    with_signs, without_signs = _JointFit(targets, unmixing[0], own), _JointFit(members, unmixing[1], own)
    prior = _LOG_TARGETS * np.log(members.sum(axis=1).clip(max=_MOST_TARGETS))[:, None]
    axis_variances = np.einsum("ij,ij->j", genes.axes, genes.axes) / len(values)

    def score(block: Floats) -> Scores:
        changes = Changes.of(block, is_reference, _LIMIT)
        signed, sizes = _signed_and_sizes(changes, traits)
        activity = with_signs.z(signed, changes.measured)
        activity += _PREDICTED_CHANGE * _predicted(genes.axes, axis_variances, own, signed, changes.reference)
        unrest = without_signs.z(sizes, changes.measured)
        unrest += _PREDICTED_SIZE * _predicted(genes.axes, axis_variances, own, sizes, changes.reference)
        return where_judged(activity, np.abs(activity) + unrest + prior, members @ changes.given)

    return in_blocks(score, values)


def _of_unit_length(targets: csr_array) -> csr_array:
    return csr_array(targets / np.sqrt(targets.power(2).sum(axis=1))[:, None])


class _JointFit:
    """Ridge regression of the genes' values on all regulons at once. A coefficient is a weighted sum of the values."""

    def __init__(self, targets: csr_array, unmixing: Singles, own: Integers) -> None:
        self._genes = np.unique(targets.indices).astype(np.int64)
        regulons = _of_unit_length(targets)[:, self._genes].astype(np.float32)
        self._weights = (regulons.T @ unmixing).T
        is_target = np.isin(own, self._genes)
        self._weights[is_target, np.searchsorted(self._genes, own[is_target])] = 0
        self._squares = self._weights**2

    def z(self, values: Singles, measured: Singles) -> Singles:
        return np.asarray(self._weights @ values[self._genes] / standard_errors(self._squares, measured[self._genes]))


def _signed_and_sizes(changes: Changes, traits: Singles) -> tuple[Singles, Singles]:
    """Each gene's change, and how much larger it is than those of like genes. A gene that seldom moves counts more."""
    sizes = np.abs(changes.values)
    mean = changes.mean(sizes).clip(1e-9)
    expected = changes.trend(sizes, traits)
    noise = np.sqrt(mean * (expected.clip(0) + mean / 2))
    return changes.standardised(changes.values / noise), changes.standardised((sizes - expected) / noise)


def _predicted(axes: Singles, variances: Singles, own: Integers, values: Singles, reference: Singles) -> Singles:
    """The factors' own values as the atlas's axes predict them, in standard deviations of all genes' predictions.

    They shrink to 0 as the axes explain no more than they would by chance.
    """
    loadings = axes.T @ (values * reference)
    variance = (variances @ loadings**2).clip(1e-12)
    by_chance = reference.sum(axis=0) * (variances @ variances)
    return np.asarray(axes[own] @ loadings * (1 - by_chance / variance).clip(0) / np.sqrt(variance))
