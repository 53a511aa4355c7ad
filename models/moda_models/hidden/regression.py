"""One signature's regression: what each block expects of each molecule, measured or hidden."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from moda_models.arrays import Floats, Integers, Singles
from moda_models.hidden.blocks import Block
from moda_models.hidden.folds import FOLDS, Folds
from moda_models.hidden.ridge import Ridge


@dataclass(frozen=True)
class Regression:
    """A row per molecule: the measured ones, each predicted without its fold, and then the hidden ones."""

    mean: Floats  # of the values that its fit saw
    contributions: Singles  # molecules x blocks
    wavering: Floats  # the standard deviation of the prediction over the folds' fits
    size: Floats  # what the dense blocks expect of the value's size,
    log_error: Floats  # and of the log of its standard error

    @property
    def prediction(self) -> Floats:
        return np.asarray(self.mean + self.contributions.sum(axis=1))


def regress(
    blocks: Sequence[Block], rows: Integers, values: Floats, log_errors: Floats, folds: Folds
) -> tuple[Regression, list[str]]:
    """`rows` are the blocks' rows of the measured molecules, which have `values`, and then of the hidden ones.

    Also gives the names of the contributions' columns.
    """
    measured, visible, every = rows[: len(values)], folds.visible, np.arange(len(rows))
    fit_of = np.append(folds.numbers, np.full(len(rows) - len(values), FOLDS))

    def predictions(ridge: Ridge, targets: Floats) -> tuple[Floats, Singles]:
        means, weights = ridge.fit(targets[:, None], visible)
        return means, np.stack([(block.features @ own)[rows] for block, own in zip(ridge.blocks, weights, strict=True)])

    means, parts = predictions(ridge := Ridge(blocks, measured), values)
    plain = Ridge([block for block in blocks if block.is_dense], measured)
    size, log_error = (
        (mean + each.sum(axis=0))[every, fit_of]
        for mean, each in (predictions(plain, np.abs(values)), predictions(plain, log_errors))
    )
    wavering = (means + parts.sum(axis=0))[:, :FOLDS].std(axis=1, ddof=1)
    regression = Regression(means[fit_of], parts[:, every, fit_of].T, wavering, size, log_error)
    return regression, [block.name for block in ridge.blocks]
