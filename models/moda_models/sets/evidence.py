"""What the tests of sets are given."""

from dataclasses import dataclass
from typing import NamedTuple

from scipy.sparse import csr_array

from moda_models.arrays import Floats, Integers
from moda_models.importance.outcome import Model


class Samples(NamedTuple):
    """One omic's values in one contrast."""

    model: Model
    units: Integers  # per row of the model, a number that it has in every omic of the contrast
    votes: csr_array  # molecules x the model's features; the features of one molecule share its vote


@dataclass(frozen=True)
class Evidence:
    """What one omic shows in one contrast. Molecules that one row of a table stands for are one measurement."""

    family: str  # omics of one family measure the same molecules
    votes: csr_array  # molecules x measurements; the molecules of one measurement share its vote
    statistics: Floats  # per measurement; only their order counts
    is_signed: bool = True
    samples: Samples | None = None
    is_list: bool = False  # then only the statistics' signs count, and zero marks the background


class Rotations(NamedTuple):
    """How to rotate the samples of a very small study."""

    number: int = 2000
    random_seed: int = 0
