"""Feature blocks: the named groups of features that the model weighs, gates and explains one by one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from moda_models.arrays import Flags, Floats, Integers, Singles


class Influence(NamedTuple):
    """Per path from a molecule: its measured end, the node between (-1 if none), and what it adds."""

    drivers: Integers
    via: Integers
    amounts: Floats


class FeatureBlock(Protocol):
    """Features from one source. None of a molecule's may hold its own values, or the self-check would be misled.

    `known` is molecules x (statistics + 1): the visible values about their mean, then a column of ones to count them
    with. The row of any other molecule is zero.
    """

    @property
    def name(self) -> str: ...

    @property
    def basis(self) -> str:
        """The kind of evidence, by which an explanation groups blocks."""

    def width(self, statistics: int) -> int:
        """The number of features."""

    def features(self, known: Singles) -> Singles:
        """Molecules x features."""

    def influences(self, row: int, known: Singles, coefficients: Floats) -> Iterator[Influence]:
        """How the measured molecules add up to one molecule's `features @ coefficients`."""


@dataclass(frozen=True)
class FixedBlock:
    """Features that none of the study's values enter. A molecule of which the source says nothing has zeros."""

    name: str
    basis: str
    values: Floats | Singles  # molecules x features, NaN where unknown

    @property
    def covers(self) -> Flags:
        """The molecules of which it says something."""
        return np.asarray(~np.isnan(self.values).all(axis=1))

    def width(self, statistics: int) -> int:
        return int(self.values.shape[1])

    def features(self, known: Singles) -> Singles:
        return np.where(np.isnan(self.values), 0, self.values).astype(np.float32, copy=False)

    def influences(self, row: int, known: Singles, coefficients: Floats) -> Iterator[Influence]:
        return iter(())
