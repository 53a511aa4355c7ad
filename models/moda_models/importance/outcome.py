"""What a study's features are tested against. Each kind of outcome, such as `TwoGroups`, is a class."""

from typing import Any, ClassVar, NamedTuple, Protocol, Self

from numpy.typing import NDArray
from scipy.sparse import csr_array

from moda_models.arrays import Flags, Floats, Integers


class Statistics(NamedTuple):
    """Per feature; NaN where it cannot be estimated."""

    effect: Floats
    t: Floats
    p_value: Floats


class SumTest(NamedTuple):
    """Per set of features."""

    t: Floats
    shares: Floats  # sets x rows, of length one: what each row adds to t, which tells how two omics' tests correlate


class Model(Protocol):
    """One omic's features against an outcome, as independent rows x features."""

    def is_confounded(self) -> bool:
        """Whether the covariates alone explain the outcome."""

    def statistics(self, among: Flags, *, moderated: bool, abundance: Floats | None) -> Statistics:
        """The test of each feature `among` these. Counts come with each feature's mean `abundance`."""

    def test_sums(self, weights: csr_array) -> SumTest:
        """The test of each set's change, for `weights` of sets x features."""

    def rotated_sums(self, weights: csr_array, draws: Floats | None) -> Floats:
        """Sets x rotations: a moderated statistic for each row of normal `draws`, or without them the observed one."""

    @property
    def freedom(self) -> int:
        """The degrees of freedom of a set's test."""

    def only(self, features: Integers) -> Self: ...

    def relative(self) -> Self:
        """The model whose sums are of each feature less its sample's average one."""

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """What a run keeps, to test other sets later."""


class Outcome(Protocol):
    """Each sample's outcome, patient and covariates. Throughout, `values` are samples x features, NaN where missing."""

    has_groups: ClassVar[bool]

    @property
    def patients(self) -> Integers: ...

    @property
    def covariates(self) -> Floats: ...

    @property
    def step(self) -> float:
        """The difference in the outcome that a fold change is given for; NaN if there is no fold change."""

    @property
    def response(self) -> Floats:
        """The number that the learners predict."""

    @property
    def is_upper(self) -> Flags:
        """One of two sides whose values are shown apart: the cases, say. No test uses it."""

    @property
    def weights(self) -> Floats:
        """How much each sample counts in the forest."""

    @property
    def units(self) -> Integers:
        """For each row of the model, a number that the same row has in every omic."""

    def model(self, values: Floats) -> Model: ...

    def has_enough(self, present: Flags) -> Flags:
        """The features that are present in enough samples to be tested."""

    def spread(self, values: Floats) -> Floats:
        """What each feature's effect is divided by, to give its size in standard deviations."""

    def adjusted(self, values: Floats) -> Floats:
        """What the learners see: centred, without gaps, and without what the covariates add."""

    def describe(self, values: Floats) -> dict[str, Any]:
        """The design for a run's record, without any sample's name."""
