"""Which molecules a table's features are."""

from collections.abc import Sequence

import pandas as pd
import polars as pl

from moda_loaders.errors import InputError, some_of, suggest
from moda_loaders.grid import fold
from moda_loaders.identifiers.resolver import AMBIGUOUS, UNKNOWN, Resolver
from moda_loaders.omics.annotations import LABEL, NUMBER, NUMBER_PREFIX, feature_columns
from moda_loaders.omics.formats import block
from moda_loaders.omics.inputs import open_grid
from moda_loaders.omics.study_file import OUT_OF_SCOPE, Identifiers
from moda_loaders.schema import Family
from moda_loaders.table import Table, find_table

BARE_NUMBER = "a bare number, of no stated database"
EXCLUDED = "left out by the study file"
REMEDIES = {
    AMBIGUOUS: " Settle them with `map`.",
    UNKNOWN: " An `id_table` or `map` can place them.",
    BARE_NUMBER: " Set `numbers_are`, or give an `id_table`.",
}

_UNSUPPORTED = {
    "methyl": (r"^cg\d{8}$", 0.5),
    "phospho": (r"[_-]p?[STY]\d+(_|$)", 0.5),
    "rppa": (r"[_-]p[STY]\d+|-[MRG]-[VCE]$", 0.1),
}


def identify(
    features: pl.DataFrame, settings: Identifiers, family: Family, resolver: Resolver, origin: str
) -> pd.DataFrame:
    """A row per feature and molecule: `position`, `feature`, `id`, `reason` and `candidates`.

    The study's own `map` is tried first, then its id table, then the file's identifiers and last its names.
    """
    labels = features[LABEL]
    _refuse_unsupported(labels, origin)
    keys = pl.Series([fold(label) for label in labels], dtype=pl.String)
    overrides = _checked_overrides(settings, labels.to_list(), family, resolver, origin)
    chosen = keys.replace_strict(overrides, default=None, return_dtype=pl.String)
    columns = [chosen.replace("", None), *_from_id_table(settings, keys), *features.drop(LABEL)]

    rows = pl.DataFrame({"position": range(len(labels)), LABEL: labels})
    excluded = rows.filter(chosen.eq_missing("")).select("position", reason=pl.lit(EXCLUDED))
    found, failures, done = [excluded], [], excluded["position"]
    for column in columns:
        pending = rows.select("position", cell=column).drop_nulls().filter(~pl.col("position").is_in(done.implode()))
        answers = _resolve_cells(pending, settings, family, resolver)
        found.append(answers.drop_nulls("id"))
        failures.append(answers.drop_nulls("reason"))
        done = pl.concat([done, found[-1]["position"]])
    # Of several failures, the one that says more than "unknown" is reported.
    failed = (
        pl.concat(failures)
        .filter(~pl.col("position").is_in(done.implode()))
        .sort(pl.col("reason") == UNKNOWN, maintain_order=True)
    )
    answers = pl.concat([*found, failed.unique("position", keep="first")], how="diagonal")
    mapping = rows.join(answers, on="position", how="left").sort("position", "id")
    unknown = pl.when(pl.col("id").is_null()).then(pl.lit(UNKNOWN))
    return mapping.select(
        "position", LABEL, "id", reason=pl.coalesce("reason", unknown), candidates=pl.col("candidates").list.join(" ")
    ).to_pandas()


def _resolve_cells(cells: pl.DataFrame, settings: Identifiers, family: Family, resolver: Resolver) -> pl.DataFrame:
    """A cell may list several identifiers, which count only if all that are known agree."""
    listed = (
        pl.col("cell")
        .str.replace_all(r"\b(?:sp|tr)\|([^|;]+)\|[^;]*", "${1}")
        .str.replace_all(r"((?:C|HMDB|CHEBI:)\d{3,}) ?[, ] ?", "${1}|")
        .str.replace_all(";|///", "|")
        .str.split("|")
    )
    prefix = NUMBER_PREFIX.get(settings.numbers_are or "", "")
    parts = cells.select("position", value=listed).explode("value")
    parts = parts.with_columns(pl.col("value").str.strip_chars().str.replace(NUMBER, prefix + "${1}"))
    parts = parts.join(resolver.resolve(parts["value"], family, measured=True), on="value")
    is_bare = pl.col("value").str.contains(r"^#?\d+$" if family != "gene" else r"^#\d+$")
    per_value = parts.group_by("position", "value").agg(
        pl.col("candidates").first(),
        ids=pl.col("id").drop_nulls().unique().sort(),
        reason=pl.when(is_bare).then(pl.lit(BARE_NUMBER)).otherwise("reason").first(),
    )
    known = per_value.filter(pl.col("ids").list.len() > 0).unique(["position", "ids"])
    agreed = known.filter(pl.len().over("position") == 1)
    disputed = (
        known.join(agreed, on="position", how="anti")
        .explode("ids")
        .group_by("position")
        .agg(candidates=pl.col("ids").unique().sort())
    )
    unknown = per_value.join(known, on="position", how="anti").sort("reason", "value").unique("position", keep="first")
    return pl.concat(
        [
            agreed.select("position", id="ids").explode("id"),
            disputed.with_columns(reason=pl.lit(AMBIGUOUS)),
            unknown.select("position", "reason", "candidates"),
        ],
        how="diagonal",
    ).select("position", "id", "reason", "candidates")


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


def _from_id_table(settings: Identifiers, keys: pl.Series) -> list[pl.Series]:
    """The identifiers that the user's table gives each feature, column by column."""
    if settings.id_table is None:
        return []
    grid = open_grid(settings.id_table, "id")
    table = find_table(block(grid, "^!platform_table_begin", "^!platform_table_end") or grid)
    given = feature_columns(Table(table.origin, ["id_ref", *table.header[1:]], table.cells), Identifiers())
    columns = [
        column for column in given.drop(LABEL) if not column.equals(given[LABEL].str.replace(NUMBER, "#${1}"))
    ] or table.cells[:, 1:2].get_columns()
    own_keys = pl.Series([fold(label or "") for label in table.cells.to_series(0)])
    if not columns or not keys.is_in(own_keys.implode()).any():
        raise InputError(
            f"{table.origin}: its first column must hold the features ({some_of(keys)}), and another their identifiers."
        )
    joined = pl.DataFrame(columns).group_by(key=own_keys, maintain_order=True).agg(pl.all().str.join("|"))
    return (
        keys.to_frame("key")
        .join(joined, on="key", how="left", maintain_order="left")
        .drop("key")
        .select(pl.all().replace("", None))
        .get_columns()
    )


def _refuse_unsupported(labels: pl.Series, origin: str) -> None:
    for kind, (pattern, share) in _UNSUPPORTED.items():
        if len(like := labels.filter(labels.str.contains(pattern))) > share * len(labels):
            raise InputError(f"{origin}: {OUT_OF_SCOPE[kind]} (such as '{like[0]}'); give one value per molecule.")
    # Mouse symbols differ from human ones by letter case alone, and would map without a murmur.
    if len(like := labels.filter(labels.str.contains(r"\dRik$|^Gm\d+$|^ENS[A-Z]{3}G\d|^(mmu|rno)-"))) > 0.01 * len(
        labels
    ):
        raise InputError(
            f"{origin}: these are not human features (such as '{like[0]}'); map them to human orthologues first."
        )
