"""Signatures of genes, brought to one scale whether they hold t, fold changes, or a list's 1 and -1."""

from typing import NamedTuple

import numpy as np

from moda_models.arrays import Flags, Floats, Singles

# A list of changed genes has hardly any small values. Of normal values, 13% are under a fifth of the mean size.
_SMALL, _MOST_SMALL, _FEWEST_TO_TELL = 0.2, 0.02, 50
# As if this many more genes had shown no trend, so that a small panel is hardly adjusted.
_TREND_PENALTY = 20
_NEGLIGIBLE = 1e-4


class Changes(NamedTuple):
    """Each is genes x signatures. Flags are 1 and 0, since they enter products, and one column if all agree."""

    values: Singles  # between -1 and 1; 0 where not measured
    given: Singles  # the genes that have a value
    measured: Singles  # those, and the genes that a list leaves out
    reference: Singles  # the measured genes that centres, scales and trends are taken from

    @classmethod
    def of(cls, values: Floats, is_reference: Flags, limit: float) -> Changes:
        """The values about their mean, levelling off at `limit` times their mean size. NaN is not measured."""
        given = _shared(~np.isnan(values))
        known, counted = np.where(given, values, 0), given & is_reference[:, None]
        measured = _shared(given | _is_list(np.abs(known), counted))
        reference = (measured & is_reference[:, None]).astype(np.float32)
        centred = (known - _mean(known, reference)) * measured
        size = _mean(np.abs(centred), reference)
        varies = size > 1e-9 * _mean(np.abs(known), reference)
        scaled = centred * np.divide(1, limit * size, out=np.zeros_like(size), where=varies)
        tempered = np.tanh(scaled.clip(-20, 20).astype(np.float32))
        return cls(tempered, _shared(given & varies).astype(np.float32), measured.astype(np.float32), reference)

    def mean(self, values: Singles) -> Singles:
        return _mean(values, self.reference).astype(np.float32)

    def standardised(self, values: Singles) -> Singles:
        """With a mean of 0 and a variance of 1; 0 where not measured, and throughout if nothing varies."""
        centred = (values - self.mean(values)) * self.measured
        spread = np.sqrt(self.mean(centred**2))
        return np.asarray(centred * np.divide(1, spread, out=np.zeros_like(spread), where=spread > _NEGLIGIBLE))

    def trend(self, values: Singles, traits: Singles) -> Singles:
        """What a regression on the genes' standardised traits expects of each gene, fitted per signature."""
        mean, terms = self.mean(values), np.column_stack([np.ones(len(traits), np.float32), traits])
        products = np.stack([(terms * term[:, None]).T @ self.reference for term in terms.T]).T.astype(float)
        penalty = np.diag([_NEGLIGIBLE] + [_TREND_PENALTY] * traits.shape[1])
        moments = ((values - mean) * self.reference).T @ terms
        slopes = np.linalg.solve(products + penalty, moments[:, :, None])[:, :, 0]
        return np.asarray(mean + terms @ slopes.T.astype(np.float32))


def _shared(flags: Flags) -> Flags:
    return flags[:, :1] if (flags == flags[:, :1]).all() else flags


def _mean(values: Floats | Singles, counted: Singles | Flags) -> Floats:
    return np.asarray(np.einsum("ij,ij->j", values, counted) / counted.sum(axis=0).clip(1))


def _is_list(sizes: Floats, counted: Flags) -> Flags:
    """Per signature, whether it holds only genes that changed. Those that it leaves out then count as unchanged."""
    count, mean = counted.sum(axis=0), _mean(sizes, counted)
    lacks_small = (counted & (sizes <= _SMALL * mean)).sum(axis=0) < _MOST_SMALL * count
    is_signs = np.isclose(sizes.max(axis=0, where=counted, initial=0), mean, atol=0)
    return np.asarray(lacks_small & (is_signs | (count >= _FEWEST_TO_TELL)))
