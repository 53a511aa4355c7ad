"""The part of a study file that says where the data are and what they mean."""

import hashlib
import json
import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    SerializerFunctionWrapHandler,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_serializer,
    model_validator,
)

from moda_loaders.errors import suggest
from moda_loaders.grid import fold
from moda_loaders.names import check_run_name
from moda_loaders.schema import Family
from moda_loaders.settings import RelativePath, Settings

FAMILY_OF_OMIC: dict[str, Family] = {"mrna": "gene", "protein": "gene", "mirna": "mirna", "metabolite": "metabolite"}
# Why each is refused, by how an omic's name may start.
OUT_OF_SCOPE = {
    "methyl": "methylation is not supported, since a probe does not measure a gene's activity",
    "phospho": "phosphosites are not supported, since a site is not its protein's amount",
    "flux": "flux is predicted from the mRNA, and has a section of its own, [flux]",
    "rppa": "antibody names are not supported, since one may stand for several proteins or for a modified form",
}


def _object_or_path(value: Any, as_path: ValidatorFunctionWrapHandler, _: ValidationInfo) -> Any:
    return value if isinstance(value, pd.DataFrame) or hasattr(value, "obs_names") else as_path(value)


def _known_omics(omics: Any) -> Any:
    if not isinstance(omics, dict):
        return omics
    for name in omics:
        if why := next((why for start, why in OUT_OF_SCOPE.items() if name.lower().startswith(start)), None):
            raise ValueError(f"{why}; remove '{name}'.")
        if name.lower() not in FAMILY_OF_OMIC:
            raise ValueError(f"'{name}' is not an omic that MODA reads; {suggest(name, FAMILY_OF_OMIC)}")
    return {name.lower(): omic for name, omic in omics.items()}


def _keyed(files: Any) -> Any:
    """Files by group, or by position where they are not one per group."""
    if isinstance(files, dict):
        return files
    return dict(enumerate(files if isinstance(files, list | tuple) else [files]))


# From Python, a DataFrame or AnnData may stand wherever a study file has a path.
Input = Annotated[RelativePath, WrapValidator(_object_or_path)]
Inputs = Annotated[dict[int | str, Input], BeforeValidator(_keyed), Field(min_length=1)]
Names = Annotated[tuple[str, ...], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)]
Labels = Annotated[
    tuple[str, ...],
    BeforeValidator(lambda labels: list(map(str, labels if isinstance(labels, list | tuple) else [labels]))),
]
ANY_CASE = BeforeValidator(lambda text: text.lower().replace("ize", "ise") if isinstance(text, str) else text)
Scale = Annotated[Literal["counts", "linear", "log2", "log10", "log_ratio", "standardised"], ANY_CASE]
NumbersAre = Annotated[Literal["entrez", "chebi", "pubchem"] | None, ANY_CASE]
Species = Annotated[Literal["human", "mouse"] | None, ANY_CASE]
# A run's record may be shared, so it holds a checksum in place of names of samples or patients.
_PrivateNames = Annotated[
    Names, PlainSerializer(lambda names: hashlib.sha256(json.dumps(names).encode()).hexdigest(), when_used="json")
]
_OVERRULING = (
    "keep",
    "exclude",
    "no_patient",
    "factors",
    "slopes",
    "zeros",
    "decimal",
    "contrast_column",
    "filtered",
    "classes",
    "species",
    "trait",
    "survival",
    "within",
    "patient_table",
    "patient_sheet",
)


class _Section(Settings):
    """Settings that overrule MODA's own judgement are recorded only if they are used, so that a run from before
    they existed still matches its study file."""

    @model_serializer(mode="wrap")
    def _without_unused(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        return {name: value for name, value in dump(self).items() if value is not None or name not in _OVERRULING}


class SurvivalColumns(Settings):
    """The length of follow-up, and whether it ended in the event. `happened` are the labels that say so."""

    time: str
    event: str
    happened: Labels | None = None


class Samples(_Section):
    """What the samples are tested against: groups, each contrast as [case, reference]; traits; or survival.

    Without a `file`, the omics' files say.
    """

    file: Input | None = None
    sheet: str | None = None
    id: str | None = None
    group: str | None = None
    groups: dict[str, Names] = {}
    pair: str | None = None
    pair_pattern: re.Pattern[str] | None = None
    batch: str | None = None
    covariates: Names = ()
    factors: Names | None = None
    slopes: Names | None = None
    no_patient: _PrivateNames | None = None
    keep: _PrivateNames | None = None
    exclude: _PrivateNames | None = None
    contrasts: tuple[tuple[str, str], ...] = ()
    trait: Names | None = None
    survival: SurvivalColumns | None = None
    within: Labels | None = None
    patient_table: Input | None = None
    patient_sheet: str | None = None

    @model_validator(mode="after")
    def _has_an_outcome(self) -> Self:
        if not (self.contrasts or self.outcome_columns):
            raise ValueError("there is nothing to test; give contrasts, a trait or survival.")
        if self.within and not self.outcome_columns:
            raise ValueError("within chooses the samples of a trait or survival; give one of those, or remove it.")
        if len(set(map(fold, self.trait or ()))) < len(self.trait or ()):
            raise ValueError("a trait is listed twice; list it once.")
        return self

    @model_validator(mode="after")
    def _compares_each_pair_once(self) -> Self:
        pairs = {frozenset(map(fold, contrast)) for contrast in self.contrasts}
        if len(pairs) < len(self.contrasts) or any(len(pair) < 2 for pair in pairs):
            raise ValueError("in contrasts, a group is compared with itself, or two groups twice; list each pair once.")
        return self

    @model_validator(mode="after")
    def _gives_each_covariate_one_kind(self) -> Self:
        declared = [*(self.factors or ()), *(self.slopes or ())]
        for name in declared:
            if fold(name) not in map(fold, self.covariates):
                raise ValueError(f"'{name}' is in factors or slopes, but not in covariates; add it there.")
        if len(set(map(fold, declared))) < len(declared):
            raise ValueError("a covariate is listed twice in factors and slopes; list it once.")
        return self

    def keeps(self, sample: str) -> bool:
        """Whether a sample is to be used even if it fails quality control."""
        return any(name == "*" or fold(name) == fold(sample) for name in self.keep or ())

    @property
    def has_table(self) -> bool:
        """Whether `file` is a sample table. A CLS file is not: it names no samples."""
        return self.file is not None and not (isinstance(self.file, Path) and self.file.suffix.lower() == ".cls")

    @property
    def compared(self) -> dict[str, str]:
        """Each group that the study names, by its folded name. If it names none, every sample takes part."""
        return {fold(group): group for groups in (self.within or (), *self.contrasts) for group in groups}

    @property
    def outcome_columns(self) -> list[str]:
        """Those of the traits and of survival."""
        return [*(self.trait or ()), *((self.survival.time, self.survival.event) if self.survival else ())]

    def group_of(self, label: str) -> str | None:
        """The compared group that a sample with this label is in."""
        for group, patterns in self.groups.items():
            if any(fnmatchcase(fold(label), fold(pattern)) for pattern in patterns):
                return self.compared.get(fold(group))
        return self.compared.get(fold(label))


class Identifiers(_Section):
    """How a table's features are to be identified, and which columns sort them into classes."""

    sheet: str | None = None
    features: str | None = None
    numbers_are: NumbersAre = None
    id_table: Input | None = None
    map: dict[str, str] = {}
    classes: Names | None = None
    species: Species = None


class Omic(Identifiers):
    """One matrix of measurements, in one file or several."""

    file: Inputs
    scale: Scale
    sample_column: str | None = None
    values: str | None = None
    normalise: Annotated[Literal["quotient", "median", "total", "standards", "none"] | None, ANY_CASE] = None
    impute: Annotated[Literal["none", "half_minimum", "median"], ANY_CASE] = "none"
    internal_standards: Names = ()
    zeros: Annotated[Literal["missing", "measured"] | None, ANY_CASE] = None
    decimal: Literal[".", ","] | None = None

    @model_validator(mode="after")
    def _has_what_its_normalisation_needs(self) -> Self:
        if self.normalise == "standards" and not self.internal_standards:
            raise ValueError("normalising by standards needs them named; add internal_standards.")
        return self

    @property
    def normalisation(self) -> str:
        """Values that are already on a log scale are taken to be normalised, unless quality control finds not."""
        return self.normalise or ("quotient" if self.scale in ("counts", "linear") else "none")


class Results(Identifiers):
    """Tables from DESeq2, limma or edgeR, each with one contrast or several."""

    file: Inputs
    contrast_column: str | None = None
    filtered: bool | None = None


class MoleculeList(Identifiers):
    """The molecules that changed, or all in order; and the `background` of those that could have been listed."""

    file: Inputs
    background: Input | None = None
    score: str | None = None
    ranked: bool = False

    @model_validator(mode="after")
    def _is_one_list(self) -> Self:
        if list(self.file) != [0] and not {str(key).lower() for key in self.file} <= {"up", "down"}:
            raise ValueError('give one file, or one for each direction: file = { up = "up.txt", down = "down.txt" }.')
        return self


class Precomputed(Settings):
    """Importance measures and seeds that were made elsewhere."""

    features: Input
    seeds: Input | None = None


class Flux(Settings):
    """A metabolic model that predicts metabolites from the mRNA. Without a `model`, it is the fetched Human-GEM."""

    model: RelativePath | None = None
    medium: RelativePath | None = None
    kcat: RelativePath | None = None


class StudyData(Settings):
    """Samples with their omics, or tables of results, or lists, or precomputed features."""

    name: Annotated[str, AfterValidator(check_run_name)]
    samples: Samples | None = None
    omics: Annotated[dict[str, Omic], BeforeValidator(_known_omics)] = {}
    results: Annotated[dict[str, Results], BeforeValidator(_known_omics)] = {}
    lists: Annotated[dict[str, MoleculeList], BeforeValidator(_known_omics)] = {}
    precomputed: Precomputed | None = None
    flux: Flux | None = None

    @model_validator(mode="after")
    def _has_one_kind_of_data(self) -> Self:
        kinds = (self.omics, self.results, self.lists, self.precomputed)
        if bool(self.samples) != bool(self.omics) or sum(map(bool, kinds)) != 1:
            raise ValueError(
                "a study needs [samples] with [omics.NAME], or else [results.NAME] or [precomputed] alone, "
                "or [lists.NAME]."
            )
        if self.flux and "mrna" not in self.omics:
            raise ValueError("[flux] is predicted from expression; add [omics.mrna], or remove it.")
        return self

    def inputs(self) -> dict[str, Any]:
        """Every file or object that the study reads, by its role."""
        found: dict[str, Any] = dict(self.precomputed or ())
        found |= {f"flux.{role}": file for role, file in self.flux or ()}
        if self.samples:
            found |= {"samples": self.samples.file, "samples.patient_table": self.samples.patient_table}
        for name, omic in (self.omics | self.results | self.lists).items():
            found |= {name if key == 0 else f"{name}.{key}": file for key, file in omic.file.items()}
            found[f"{name}.id_table"] = omic.id_table
        found |= {f"{name}.background": each.background for name, each in self.lists.items()}
        return {role: source for role, source in found.items() if source is not None}
