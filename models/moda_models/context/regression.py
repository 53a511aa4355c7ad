"""Ridge regression on the context, which the graph network starts from."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from itertools import pairwise
from typing import Self

import numpy as np
from scipy.linalg import eigh

from moda_models.arrays import Flags, Floats, Integers, Singles

_PENALTIES = np.geomspace(100, 1e5, 13)
# Scaled up to the others, a nearly constant mean would give away the one value that was left out of it.
_LEAST_SPREAD = 0.01
_CAUTION = 1.4  # Kim and Gu (2004): plain generalised cross-validation penalises too little
_COMBINING_PENALTY = 30
_ROWS_AT_ONCE = 1024  # so that no copy of the features is made


@dataclass(frozen=True)
class Regression:
    """Predicts every statistic from the features, and then importance from those predictions and their sizes.

    A molecule among others that fall is as likely to matter as one among others that rise, which no single linear
    model can express. With x a molecule's features:

        s = (x - centre) W                                  W: features x statistics
        importance = means_0 + linear . s + absolute . (|s + means| - |means|)
    """

    centre: Floats  # per feature
    weights: Floats  # features x statistics
    means: Floats  # the rest are per statistic
    linear: Floats
    absolute: Floats

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Floats]) -> Self:
        return cls(*(arrays[field.name] for field in fields(cls)))

    @classmethod
    def fit(cls, features: Singles, values: Floats, rows: Flags) -> Self:
        """Fit on these rows of molecules x features, and of molecules x statistics."""
        values = np.nan_to_num(values[rows])
        means, centre = values.mean(axis=0), rows.astype(np.float32) @ features / np.float32(len(values))
        responses = np.zeros((len(rows), len(means)), np.float32)
        responses[rows] = values - means
        gram, products = np.zeros((len(centre), len(centre))), np.zeros((len(centre), len(means)))
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            batch = slice(first, first + _ROWS_AT_ONCE)
            centred = features[batch] - centre
            centred *= rows[batch, None].astype(np.float32)
            gram += centred.T @ centred
            products += centred.T @ responses[batch]
        spread = np.maximum(np.sqrt(gram.diagonal() / len(values)), _LEAST_SPREAD)[:, None]
        gram, products = gram / spread / spread.T, products / spread
        weights = np.column_stack([_ridge(gram, *each) for each in zip(products.T, (values - means).T, strict=True)])
        weights /= spread
        predicted = (features @ weights.astype(np.float32))[rows] - centre @ weights
        terms = np.hstack([predicted, np.abs(predicted + means)[:, 1:]])
        terms, sizes = terms - terms.mean(axis=0), np.maximum(terms.std(axis=0), 1e-9)
        combining = np.linalg.solve(
            terms.T @ terms + _COMBINING_PENALTY * np.diag(sizes**2), terms.T @ (values[:, 0] - means[0])
        )
        linear, absolute = combining[: len(means)], np.append(0, combining[len(means) :])
        return cls(centre.astype(float), weights, means, linear, absolute)

    def slopes(self, features: Singles) -> Floats:
        """Per molecule, the weight of each statistic's prediction. With them the model is exactly linear."""
        return self._slopes((features - self.centre) @ self.weights)

    def contributions(self, features: Singles, block_of_feature: Integers) -> Floats:
        """Molecules x blocks: what each block of features adds to an average molecule's importance."""
        bounds = [*np.unique(block_of_feature, return_index=True)[1], len(block_of_feature)]
        shifts = np.empty((len(bounds) - 1, len(self.means), len(features)), np.float32)
        for shift, (first, last) in zip(shifts, pairwise(bounds), strict=True):
            weights = self.weights[first:last].T.astype(np.float32)
            shift[:] = weights @ (features[:, first:last] - self.centre[first:last].astype(np.float32)).T
        slopes = self._slopes(shifts.sum(axis=0).T.astype(float))
        return np.asarray(np.einsum("bsm,sm->bm", shifts, slopes.T.astype(np.float32, order="C")).T, float, order="C")

    def _slopes(self, shift: Floats) -> Floats:
        growth = np.abs(shift + self.means) - np.abs(self.means)
        return np.asarray(self.linear + self.absolute * growth / np.where(shift == 0, 1, shift))


def _ridge(gram: Floats, products: Floats, response: Floats) -> Floats:
    """w = (X'X + penalty / favour^2)^-1 X'y for standardised features X, given `gram` X'X and `products` X'y.

    Features that go with the response are favoured, so that a few strong ones are not lost among many. The penalty is
    chosen by generalised cross-validation, for which one eigendecomposition serves all penalties.
    """
    count, total = len(response), response @ response
    favour = (1 + products**2 / (total or 1)) ** 0.25
    favour /= favour.mean()
    sizes, axes = eigh((gram * favour * favour[:, None]).astype(np.float32), driver="evd")
    along, penalties = axes.T @ (products * favour), _PENALTIES[:, None]
    residual = total - (along**2 * (sizes + 2 * penalties) / (sizes + penalties) ** 2).sum(axis=1)
    freedom = np.maximum(count - _CAUTION * (sizes / (sizes + penalties)).sum(axis=1), 1e-3)
    return np.asarray(favour * (axes @ (along / (sizes + _PENALTIES[np.argmin(residual / freedom**2)]))))
