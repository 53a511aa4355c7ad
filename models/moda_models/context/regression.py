"""Ridge regression on the context, which the graph network starts from."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from moda_models.arrays import Floats, Integers, Singles

_PENALTIES = np.geomspace(100, 1e5, 13)
# Scaled up to the others, a nearly constant mean would give away the one value that was left out of it.
_LEAST_SPREAD = 0.01
_CAUTION = 1.4  # Kim and Gu (2004): plain generalised cross-validation penalises too little
_COMBINING_PENALTY = 30


@dataclass(frozen=True)
class Regression:
    """Predicts every statistic from the features, and then importance from those predictions and their sizes.

    A molecule among others that fall is as likely to matter as one among others that rise, which no single linear
    model can express.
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
    def fit(cls, features: Singles, values: Floats) -> Self:
        centre, spread = features.mean(axis=0), np.maximum(features.std(axis=0), _LEAST_SPREAD)
        scaled, values = (features - centre) / spread, np.nan_to_num(values)
        means, gram = values.mean(axis=0), (scaled.T @ scaled).astype(float)
        weights = np.column_stack([_ridge(scaled, gram, column) for column in (values - means).T])
        predicted = scaled @ weights
        terms = np.hstack([predicted, np.abs(predicted + means)[:, 1:]])
        terms, sizes = terms - terms.mean(axis=0), np.maximum(terms.std(axis=0), 1e-9)
        combining = np.linalg.solve(
            terms.T @ terms + _COMBINING_PENALTY * np.diag(sizes**2), terms.T @ (values[:, 0] - means[0])
        )
        linear, absolute = combining[: len(means)], np.append(0, combining[len(means) :])
        return cls(centre.astype(float), weights / spread[:, None], means, linear, absolute)

    def slopes(self, features: Singles) -> Floats:
        """Per molecule, the weight of each statistic's prediction. With them the model is exactly linear."""
        shift = (features - self.centre) @ self.weights
        growth = np.abs(shift + self.means) - np.abs(self.means)
        return np.asarray(self.linear + self.absolute * growth / np.where(shift == 0, 1, shift))

    def contributions(self, features: Singles, part_of_feature: Integers) -> Floats:
        """Molecules x parts: what each part of the features adds to an average molecule's importance."""
        amounts = (features - self.centre) * (self.slopes(features) @ self.weights.T)
        return np.add.reduceat(amounts, np.unique(part_of_feature, return_index=True)[1], axis=1)


def _ridge(scaled: Singles, gram: Floats, response: Floats) -> Floats:
    """Features that go with the response are penalised less, so that a few strong ones are not lost among many."""
    count, total = len(response), response @ response
    products = response @ scaled
    favour = (1 + products**2 / (total or 1)) ** 0.25
    favour /= favour.mean()
    sizes, axes = np.linalg.eigh(gram * favour * favour[:, None])
    along, penalties = axes.T @ (products * favour), _PENALTIES[:, None]
    residual = total - (along**2 * (sizes + 2 * penalties) / (sizes + penalties) ** 2).sum(axis=1)
    freedom = np.maximum(count - _CAUTION * (sizes / (sizes + penalties)).sum(axis=1), 1e-3)
    return np.asarray(favour * (axes @ (along / (sizes + _PENALTIES[np.argmin(residual / freedom**2)]))))
