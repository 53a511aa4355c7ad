"""Which measured molecules each fit is kept from."""

from dataclasses import dataclass

import numpy as np

from moda_models.arrays import Flags, Integers

FOLDS = 5
LEAST_FOR_NETWORK = 1000  # measured molecules: with fewer, a fifth of them is too few to judge by


@dataclass(frozen=True)
class Folds:
    """Every measured molecule is predicted by a fit that did not see its fold, as a hidden one would be.

    The graph network learns from those predictions. So where it speaks, the first fold is kept from every other
    fold's fit as well, and is alone in judging the outcome. Otherwise all folds judge.
    """

    numbers: Integers

    @classmethod
    def deal(cls, measured: int, random_seed: int) -> Folds:
        return cls(np.random.default_rng(random_seed).permutation(measured) % FOLDS)

    @property
    def is_for_network(self) -> bool:
        return len(self.numbers) >= LEAST_FOR_NETWORK

    @property
    def set_aside(self) -> Flags:
        return np.asarray((self.numbers == 0) & self.is_for_network)

    @property
    def judges(self) -> Flags:
        return self.set_aside | (not self.is_for_network)

    @property
    def visible(self) -> Flags:
        """Measured x fits: one fit per fold, and a last one that sees everything."""
        partial = (self.numbers[:, None] != np.arange(FOLDS)) & ~self.set_aside[:, None]
        return np.column_stack([partial, np.ones(len(self.numbers), bool)])
