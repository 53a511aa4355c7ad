"""Which molecules a table's features are."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
import polars as pl
import polars.selectors as cs

from moda_loaders.errors import InputError, suggest
from moda_loaders.grid import fold
from moda_loaders.identifiers.orthologues import NO_ORTHOLOGUE, SEVERAL_ORTHOLOGUES, SHARED_ORTHOLOGUE, orthologues_of
from moda_loaders.identifiers.resolver import AMBIGUOUS, UNKNOWN, Resolver
from moda_loaders.omics.annotations import LABEL, NUMBER_PREFIX, Role, role_and_heading
from moda_loaders.omics.classes import classes_among
from moda_loaders.omics.evidence import BARE_NUMBER, CONFLICT, weigh_columns
from moda_loaders.omics.id_table import listed_identifiers
from moda_loaders.omics.lipid_classes import LIPID_COLUMNS, NO_CLASS_MOLECULE, with_lipid_classes
from moda_loaders.omics.species import (
    CONTAMINANT,
    FOREIGN_ACCESSION,
    MOUSE,
    NOT_MOUSE,
    OTHER_SPECIES,
    is_mouse,
    not_human,
    not_mouse,
    refuse_other_species,
    refuse_unread_mouse,
)
from moda_loaders.omics.species_signs import signs_of
from moda_loaders.omics.study_file import OUT_OF_SCOPE, Identifiers
from moda_loaders.schema import Family

EXCLUDED = "left out by the study file"
STANDARD = "internal standard"
# A feature with one of these reasons is no part of the study, where any other only lacks a molecule.
UNWANTED = (EXCLUDED, STANDARD, CONTAMINANT, OTHER_SPECIES, NOT_MOUSE, FOREIGN_ACCESSION)
REMEDIES = {
    AMBIGUOUS: " Settle them with `map`.",
    CONFLICT: " The mapping lists the candidates; settle them with `map`, or choose one column with `features`.",
    UNKNOWN: " An `id_table` or `map` can place them.",
    SEVERAL_ORTHOLOGUES: " The mapping lists the candidates; `map` can choose one.",
    SHARED_ORTHOLOGUE: " The mapping names it; `map` can give it to one of them.",
    NO_ORTHOLOGUE: " Former mouse symbols are among them; a column of Entrez or MGI ids would find those.",
    NO_CLASS_MOLECULE: " No one molecule of the graph is their class, but `moda processes` tests them.",
    BARE_NUMBER: " Set `numbers_are`, or give an `id_table`.",
    FOREIGN_ACCESSION: " If they are human, choose the column of genes with `features`.",
}
_MAP = "map"
_VERDICT = pl.Schema({"id": pl.String(), "matched_by": pl.String(), "candidates": pl.List(pl.String)})
_UNSUPPORTED = {
    "methyl": (r"^cg\d{8}$", 0.5),
    "phospho": (r"[_-]p?[STY]\d+(_|$)", 0.5),
    "rppa": (r"[_-]p[STY]\d+|-[MRG]-[VCE]$", 0.1),
}


def identify(
    features: pl.DataFrame, settings: Identifiers, family: Family, resolver: Resolver, origin: str
) -> pd.DataFrame:
    """A row per feature and molecule: `position`, `feature`, `id`, `name`, `matched_by`, `reason`, `candidates`, and
    `species` if that is not human. Metabolites also have the `LIPID_COLUMNS`.

    The study's own `map` decides first, then its id table, and then the file's columns, which are weighed together.
    """
    labels = features[LABEL]
    _refuse_unsupported(labels, origin)
    tables = [features.drop(LABEL, *(cells.name for cells in classes_among(features).values()))]
    if settings.id_table is not None and (given := listed_identifiers(settings, labels)) is not None:
        tables.insert(0, given)
    reader = _Reader(settings, family, resolver, origin)
    read, of_mouse = reader.verdicts(tables)

    # Each verdict settles the features that it gives a molecule or a final reason, and leaves the rest to the next.
    verdicts = _first_verdicts([*reader.overrides(labels, of_mouse), *read])
    rows = pl.DataFrame({"position": range(len(labels)), LABEL: labels})
    mapping = rows.join(verdicts, on="position", how="left").sort("position", "id")
    mapping = mapping.with_columns(reason=pl.coalesce("reason", pl.when(pl.col("id").is_null()).then(pl.lit(UNKNOWN))))
    if of_mouse:
        refuse_unread_mouse(mapping, family, origin)
    elif settings.species is None:
        refuse_other_species(mapping, family, resolver, origin)
    if family == "metabolite":
        names = [cells for columns in tables for cells in columns if role_and_heading(cells.name)[0] != Role.SPECIES]
        is_open = ~(pl.col("final").fill_null(False) | pl.col("matched_by").eq_missing(_MAP))
        mapping = with_lipid_classes(mapping, names, resolver, is_open=is_open)
    mapping = mapping.join(resolver.labels([family]), on="id", how="left", maintain_order="left")
    return mapping.select(
        "position",
        LABEL,
        "id",
        "name",
        "matched_by",
        "reason",
        pl.col("candidates").list.join(" "),
        cs.by_name(LIPID_COLUMNS, require_all=False),
        species=pl.lit(MOUSE if of_mouse else None, pl.String),
    ).to_pandas()


@dataclass(frozen=True)
class _Reader:
    """Gives verdicts on one omic's features."""

    settings: Identifiers
    family: Family
    resolver: Resolver
    origin: str

    def verdicts(self, tables: Sequence[pl.DataFrame]) -> tuple[list[pl.DataFrame], bool]:
        """Those of any id table and then of the file's own columns, and whether the features are a mouse's."""
        if self.family == "metabolite":
            return [self._weighed(columns, self.resolver) for columns in tables], False
        *of_id_table, own = signs = [signs_of(columns, self.family, self.resolver) for columns in tables]
        stated = self.settings.species
        # Probes say nothing, so there the id table tells the species. Beside a mouse's genes it may give human ones.
        judged = of_id_table[0] if of_id_table and not own.suggest_mouse and not own.prove_human else own
        of_mouse = is_mouse(judged, stated, self.family, self.resolver, self.origin)
        verdicts = []
        for columns, each in zip(tables, signs, strict=True):
            if of_mouse and (each is own or each is judged or each.suggest_mouse):
                verdicts += [not_mouse(each), self._through_orthologues(columns)]
            else:
                verdicts += [not_human(each, stated), self._weighed(columns, self.resolver)]
        return verdicts, of_mouse

    def overrides(self, labels: pl.Series, of_mouse: bool) -> list[pl.DataFrame]:
        """Those of the study's `map`, which names human molecules whatever the species."""
        resolver = orthologues_of(self.resolver).approved if of_mouse and self.family == "gene" else self.resolver
        overrides = _checked_overrides(self.settings, labels.to_list(), self.family, resolver, self.origin)
        keys = pl.Series([fold(label) for label in labels], dtype=pl.String)
        chosen = keys.replace_strict(overrides, default=None, return_dtype=pl.String)
        left_out = chosen.eq_missing("").arg_true().cast(pl.Int64).to_frame("position")
        verdicts = [left_out.with_columns(reason=pl.lit(EXCLUDED), final=True)]
        if overrides:
            verdicts.append(self._weighed(chosen.replace("", None).to_frame(f"{Role.ID} {_MAP}"), resolver))
        return verdicts

    def _through_orthologues(self, columns: pl.DataFrame) -> pl.DataFrame:
        if self.family != "gene":
            return pl.DataFrame({"position": range(columns.height), "reason": NO_ORTHOLOGUE})
        orthologues = orthologues_of(self.resolver)
        return orthologues.in_human(self._weighed(columns, orthologues.resolver))

    def _weighed(self, columns: pl.DataFrame, resolver: Resolver) -> pl.DataFrame:
        return weigh_columns(columns, self.family, resolver, NUMBER_PREFIX.get(self.settings.numbers_are or "", ""))


def _first_verdicts(verdicts: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """Per feature, the first verdict that settles it; failing that, the first that says more than "unknown"."""
    numbered = (each.with_columns(turn=turn) for turn, each in enumerate(verdicts))
    every = pl.concat([_VERDICT.to_frame(), *numbered], how="diagonal")
    # An id table may list a compound's L and D forms side by side, and then the feature's own name decides.
    named = every.drop_nulls("id").select("position", candidates="id")
    decided = every.filter(reason=CONFLICT).explode("candidates").join(named, on=["position", "candidates"])
    every = every.join(decided, on=["position", "turn"], how="anti")
    settles = pl.col("id").is_not_null() | pl.col("final").fill_null(False) | (pl.col("reason") == CONFLICT)
    standing = pl.when(settles).then(0).when(~pl.col("reason").is_in([UNKNOWN, NO_ORTHOLOGUE])).then(1).otherwise(2)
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
