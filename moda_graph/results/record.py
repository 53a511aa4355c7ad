"""run.json: what a run used and found. It names no sample and no folder."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from moda_models.communities.settings import CommunitySettings
from moda_models.gnn.settings import ModelSettings
from moda_models.importance.settings import ImportanceSettings, SeedSettings
from moda_models.network.settings import NetworkSettings

# What a prediction rests on: each has those before it too.
GRAPH, ATLAS, BORROWED = "graph", "atlas", "borrowed"


class _Part(BaseModel):
    model_config = ConfigDict(validate_assignment=True, defer_build=True)


class Input(_Part):
    name: str
    sha256: str


class RunSettings(_Part):
    """The study file's sections. Those that describe its data are without their files."""

    importance: ImportanceSettings
    seeds: SeedSettings
    network: NetworkSettings
    model: ModelSettings
    communities: CommunitySettings
    samples: dict[str, Any] | None = None
    omics: dict[str, dict[str, Any]] | None = None
    results: dict[str, dict[str, Any]] | None = None
    lists: dict[str, dict[str, Any]] | None = None
    flux: dict[str, str | None] | None = None
    borrow: list[str] | None = None


class StageDone(_Part):
    random_seed: int
    finished_at: str


class Borrowed(_Part):
    run: str
    molecules: int
    published_at: str
    inputs: dict[str, Input]


class Mapped(_Part):
    features: int
    mapped: int
    species: str | None = None  # unless human


class ContrastDesign(_Part):
    """One omic's patients in one contrast."""

    omic: str
    case: str
    reference: str
    design: str
    paired: bool
    cases: int
    references: int
    pairs: int
    adjusted_for: list[str]
    correlation: float | None = None
    samples_absent: int

    @property
    def contrast(self) -> str:
        """Its name in the tables."""
        return f"{self.case} vs {self.reference}"

    @property
    def patients(self) -> int:
        """One who is in both groups counts twice."""
        return self.cases + self.references


class AssociationDesign(_Part):
    """One omic's patients against a trait, or in survival."""

    omic: str
    contrast: str
    column: str
    design: Literal["trait", "survival"]
    patients: int
    deviation: float | None = None  # the trait's standard deviation
    events: int | None = None
    adjusted_for: list[str]
    samples_absent: int


class ListUsed(_Part):
    """One omic's list. A ranking of all that was measured is its own background."""

    molecules: int
    ranked: bool
    signed: bool
    background: Literal["given", "assumed", "itself"]
    others: int  # the background's molecules that are not listed


class OmicQuality(_Part):
    left_out: dict[str, int]  # samples, by cause
    kept: int
    zeros_as_missing: int
    levelled: bool
    like_other_group: int


class QualityControl(_Part):
    omics: dict[str, OmicQuality] = {}
    covariates: dict[str, str] = {}  # slope or factor
    excluded: int = 0
    without_patient: int = 0
    contrasts: dict[str, int] = {}  # per table of results


class NetworkSize(_Part):
    molecules: int = 0
    edges: int = 0
    measured: int = 0
    context_molecules: int = 0


class Reach(_Part):
    hops: int
    molecules: int
    measured_share: float


class RegressionMade(_Part):
    """Ready measures have no omic, contrast or unit."""

    omic: str | None
    contrast: str | None
    unit: str | None
    basis: str
    blocks: list[str]


class Skill(_Part):
    """Spearman correlations with the held-out molecules' t: the model's with its interval, and the baselines'.

    Without signs, as in ready measures, they are with importance, and the last three are empty.
    """

    molecules: int = 0
    model: float | None = None
    low: float | None = None
    high: float | None = None
    ridge: float | None = None
    random_walk: float | None = None
    neighbour_mean: float | None = None
    degree: float | None = None
    size: float | None = None  # with the size of t
    size_random_walk: float | None = None
    right_direction: float | None = None  # a share of the molecules


class Verdict(Skill):
    state: str


class Holdout(Skill):
    kinds: dict[str, Verdict] = {}
    without_atlas: dict[str, Verdict] = {}  # for the molecules that it lacks
    borrowing: dict[str, Verdict] = {}


class Training(_Part):
    epochs: int = 0


class Findings(_Part):
    communities: int = 0
    disease_related: int = 0
    changed: int = 0
    hubs: int = 0
    hidden_hubs: int = 0
    predicted_hubs: int = 0
    upstream_hubs: int = 0
    candidates: int = 0
    tests: list[str] = []


# By subject, the question that a follow-up answered, and by whom and when.
Conditions = dict[str, dict[str, Any]]


class RunRecord(_Part):
    """A stage's fields have their defaults until it is among the `stages`."""

    format_version: int
    moda_version: str
    name: str
    random_seed: int
    settings: RunSettings
    inputs: dict[str, Input]
    graph_fingerprint: str
    source_versions: dict[str, str]
    stages: dict[str, StageDone] = {}
    timings: dict[str, float] = {}

    borrowed: list[Borrowed] = []
    atlas_left_out: list[str] = []  # the atlas's tables that hold the study's own samples
    flux: dict[str, Input] | None = None
    mapping: dict[str, Mapped] = {}
    contrasts: list[ContrastDesign | AssociationDesign] = []
    lists: dict[str, ListUsed] = {}
    filtered: bool = False
    quality: QualityControl = QualityControl()
    caveats: list[str] = []
    seeds: int = 0
    found_with: CommunitySettings | None = None  # the settings of measured_communities.tsv
    causes_tested: int = 0
    communities_tested: int = 0
    communities_unlisted: int = 0  # that changed, and rank too low to be listed
    network: NetworkSize = NetworkSize()
    hops: list[Reach] = []
    regressions: list[RegressionMade] = []
    atlas: dict[str, str] = {}  # the tables that they used, each with its source
    holdout: Holdout = Holdout()
    training: Training = Training()
    results: Findings = Findings()

    validations: Conditions = {}
    knockouts: Conditions = {}
    stability: Conditions = {}
    published_at: str = ""  # empty for a draft
    amended_at: str = ""
    earlier_versions: list[str] = []
    files: list[str] = []

    @property
    def version(self) -> str:
        """When the run last changed."""
        return self.amended_at or self.published_at

    def descends_from(self, other: Self) -> bool:
        """Whether this copy of a run has all that another has."""
        return other.version in (self.version, *self.earlier_versions)

    def mark_amended(self, moment: str) -> None:
        """Become the record of the run's next version."""
        self.earlier_versions = [*self.earlier_versions, self.version]
        self.amended_at = moment

    def reset(self, *fields: str) -> None:
        for name in fields:
            setattr(self, name, type(self).model_fields[name].get_default(call_default_factory=True))

    def as_json(self) -> dict[str, Any]:
        """What run.json holds. Parts that this run has none of are left out."""
        content = self.model_dump(mode="json")
        content["settings"] = {section: values for section, values in content["settings"].items() if values is not None}
        content["holdout"] = {key: value for key, value in content["holdout"].items() if value or key not in _TIERS}
        return {key: value for key, value in content.items() if value or key not in _ONLY_IF_PRESENT}


_TIERS = ("without_atlas", "borrowing")
_ONLY_IF_PRESENT = (
    "flux",
    "lists",
    "validations",
    "knockouts",
    "stability",
    "published_at",
    "amended_at",
    "earlier_versions",
)
