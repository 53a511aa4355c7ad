"""Which molecules a table's features are."""

from collections.abc import Sequence

import pandas as pd
import polars as pl

from moda_loaders.errors import InputError, suggest
from moda_loaders.grid import fold
from moda_loaders.identifiers.resolver import AMBIGUOUS, UNKNOWN, Resolver
from moda_loaders.omics.annotations import LABEL, NUMBER_PREFIX, Role
from moda_loaders.omics.classes import classes_among
from moda_loaders.omics.evidence import BARE_NUMBER, CONFLICT, weigh_columns
from moda_loaders.omics.id_table import listed_identifiers
from moda_loaders.omics.species import CONTAMINANT, FOREIGN_ACCESSION, OTHER_SPECIES, foreign_rows, refuse_other_species
from moda_loaders.omics.study_file import OUT_OF_SCOPE, Identifiers
from moda_loaders.schema import Family

EXCLUDED = "left out by the study file"
STANDARD = "internal standard"
# A feature with one of these reasons is no part of the study, where any other only lacks a molecule.
UNWANTED = (EXCLUDED, STANDARD, CONTAMINANT, OTHER_SPECIES, FOREIGN_ACCESSION)
REMEDIES = {
    AMBIGUOUS: " Settle them with `map`.",
    CONFLICT: " The mapping lists the candidates; settle them with `map`, or choose one column with `features`.",
    UNKNOWN: " An `id_table` or `map` can place them.",
    BARE_NUMBER: " Set `numbers_are`, or give an `id_table`.",
    FOREIGN_ACCESSION: " If they are human, choose the column of genes with `features`.",
}
_UNSUPPORTED = {
    "methyl": (r"^cg\d{8}$", 0.5),
    "phospho": (r"[_-]p?[STY]\d+(_|$)", 0.5),
    "rppa": (r"[_-]p[STY]\d+|-[MRG]-[VCE]$", 0.1),
}


def identify(
    features: pl.DataFrame, settings: Identifiers, family: Family, resolver: Resolver, origin: str
) -> pd.DataFrame:
    """A row per feature and molecule: `position`, `feature`, `id`, `name`, `matched_by`, `reason` and `candidates`.

    The study's own `map` decides first, then its id table, and then the file's columns, which are weighed together.
    """
    labels = features[LABEL]
    _refuse_unsupported(labels, origin)
    keys = pl.Series([fold(label) for label in labels], dtype=pl.String)
    overrides = _checked_overrides(settings, labels.to_list(), family, resolver, origin)
    chosen = keys.replace_strict(overrides, default=None, return_dtype=pl.String)
    prefix = NUMBER_PREFIX.get(settings.numbers_are or "", "")
    rows = pl.DataFrame({"position": range(len(labels)), LABEL: labels})

    def weighed(columns: pl.DataFrame) -> pl.DataFrame:
        return weigh_columns(columns, family, resolver, prefix)

    # Each of these settles the features that it gives a molecule or a final reason, and leaves the rest to the next.
    verdicts = [rows.filter(chosen.eq_missing("")).select("position", reason=pl.lit(EXCLUDED), final=True)]
    if overrides:
        verdicts.append(weighed(chosen.replace("", None).to_frame(f"{Role.ID} map")))
    if settings.id_table is not None and (given := listed_identifiers(settings, labels)) is not None:
        verdicts += [foreign_rows(given, family, resolver), weighed(given)]
    own = features.drop(LABEL, *(cells.name for cells in classes_among(features).values()))
    verdicts += [foreign_rows(own, family, resolver), weighed(own)]
    mapping = rows.join(_first_verdicts(verdicts), on="position", how="left").sort("position", "id")
    mapping = mapping.with_columns(reason=pl.coalesce("reason", pl.when(pl.col("id").is_null()).then(pl.lit(UNKNOWN))))
    refuse_other_species(mapping, origin)
    mapping = mapping.join(resolver.labels([family]), on="id", how="left", maintain_order="left")
    return mapping.select(
        "position", LABEL, "id", "name", "matched_by", "reason", pl.col("candidates").list.join(" ")
    ).to_pandas()


def _first_verdicts(verdicts: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Per feature, the first verdict that settles it; failing that, the first that says more than "unknown"."""
    every = pl.concat((each.with_columns(turn=turn) for turn, each in enumerate(verdicts)), how="diagonal")
    settles = pl.col("id").is_not_null() | pl.col("final").fill_null(False) | (pl.col("reason") == CONFLICT)
    standing = pl.when(settles).then(0).when(pl.col("reason") != UNKNOWN).then(1).otherwise(2)
    order = standing * len(verdicts) + pl.col("turn")
    return every.filter(order == order.min().over("position"))


def _checked_overrides(
    settings: Identifiers, labels: Sequence[str], family: Family, resolver: Resolver, origin: str
) -> dict[str, str]:
    present = set(map(fold, labels))
    answers = resolver.resolve(filter(None, settings.map.values()), family, measured=True)
    for label in settings.map:
        if fold(label) not in present:
            raise InputError(
                f"{origin}: the study's map names '{label}', which is not a feature; {suggest(label, labels)}"
            )
    for value, reason in answers.drop_nulls("reason").select("value", "reason").rows():
        raise InputError(
            f"{origin}: the study's map gives '{value}', which names no one molecule ({reason}); give its id."
        )
    return {fold(label): value for label, value in settings.map.items()}


def _refuse_unsupported(labels: pl.Series, origin: str) -> None:
    for kind, (pattern, share) in _UNSUPPORTED.items():
        if len(like := labels.filter(labels.str.contains(pattern))) > share * len(labels):
            raise InputError(f"{origin}: {OUT_OF_SCOPE[kind]} (such as '{like[0]}'); give one value per molecule.")
