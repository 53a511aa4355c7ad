"""The part of a study file that says where the data are and what they mean."""

import re
from typing import Annotated, Any, Literal, Self

import pandas as pd
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    model_validator,
)

from moda_loaders.errors import suggest
from moda_loaders.schema import Family
from moda_loaders.settings import RelativePath, Settings

FAMILY_OF_OMIC: dict[str, Family] = {"mrna": "gene", "protein": "gene", "mirna": "mirna", "metabolite": "metabolite"}


def check_run_name(name: str) -> str:
    """Refuse a name that cannot be a folder's on every system."""
    if not name or len(name.encode()) > 100 or name != name.strip(". ") or re.search(r'[/\\:*?"<>|\x00-\x1f]', name):
        raise ValueError(
            f"{name!r} cannot name a run's folder; use up to 100 characters, none of / \\ : * ? \" < > |, and no dot "
            "or space at either end."
        )
    return name


def _frame_or_path(value: Any, as_path: ValidatorFunctionWrapHandler, _: ValidationInfo) -> Any:
    return value if isinstance(value, pd.DataFrame) else as_path(value)


def _known_omics(omics: dict[str, "Omic"]) -> dict[str, "Omic"]:
    for name in omics:
        if name not in FAMILY_OF_OMIC:
            raise ValueError(f"'{name}' is not an omic that MODA reads; {suggest(name, FAMILY_OF_OMIC)}")
    return omics


# From Python, a DataFrame may stand wherever a study file has a path.
TableSource = Annotated[RelativePath, WrapValidator(_frame_or_path)]


class Samples(Settings):
    """The sample table, and the groups to compare, each as [case, reference]."""

    file: TableSource
    id: str = "sample"
    group: str = "group"
    pair: str | None = None
    contrasts: Annotated[tuple[tuple[str, str], ...], Field(min_length=1)]


class Omic(Settings):
    """One matrix of measurements."""

    file: TableSource
    scale: Annotated[
        Literal["counts", "linear", "log2", "log_ratio", "standardised"],
        BeforeValidator(lambda text: str(text).lower()),
    ]
    sample_column: str | None = None


class Precomputed(Settings):
    """Importance measures and seeds that were made elsewhere."""

    features: TableSource
    seeds: TableSource | None = None


class StudyData(Settings):
    """Either samples with their omics, or precomputed features."""

    name: Annotated[str, AfterValidator(check_run_name)]
    samples: Samples | None = None
    omics: Annotated[dict[str, Omic], AfterValidator(_known_omics)] = {}
    precomputed: Precomputed | None = None

    @model_validator(mode="after")
    def _has_one_kind_of_data(self) -> Self:
        if (self.samples or self.omics) if self.precomputed else not (self.samples and self.omics):
            raise ValueError("a study needs [samples] and at least one [omics.NAME], or else [precomputed] alone.")
        return self
