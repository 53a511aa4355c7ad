"""One omic's samples in one contrast, with the outcome that they are tested against."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from moda_models.arrays import Flags, Floats
from moda_models.importance.outcome import Model, Outcome

LEAST_PER_GROUP = 2


@dataclass(frozen=True)
class Design:
    values: Floats  # samples x features, NaN where missing
    outcome: Outcome

    @cached_property
    def model(self) -> Model:
        return self.outcome.model(self.values)

    def testable(self) -> Flags:
        """The features that vary, and have enough values."""
        varies = np.fmax.reduce(self.values, axis=0) > np.fmin.reduce(self.values, axis=0)
        return np.asarray(varies & self.outcome.has_enough(~np.isnan(self.values)))
