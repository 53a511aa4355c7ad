"""What a table calls its features, and which molecules those are."""

import re
from collections.abc import Sequence

import pandas as pd
import polars as pl

from moda_loaders.errors import InputError, some_of, suggest
from moda_loaders.grid import MISSING, fold
from moda_loaders.identifiers.resolver import AMBIGUOUS, UNKNOWN, Resolver
from moda_loaders.omics.formats import block
from moda_loaders.omics.inputs import open_grid
from moda_loaders.omics.study_file import OUT_OF_SCOPE, Identifiers
from moda_loaders.schema import Family
from moda_loaders.table import Table, find_table

LABEL = "feature"
BARE_NUMBER = "a bare number, of no stated database"
EXCLUDED = "left out by the study file"

# Only columns with such headings are taken for identifiers: any column of numbers would pass for Entrez ids.
_ID_HEADING = re.compile(
    r"entrez|ensembl|uniprot|protein_ids|kegg|hmdb|metabolome_database|chebi|pubchem|database_identifier|^gene_?id$"
)
_NAME_HEADING = re.compile(
    r"symbol|^feature$|^gene(_?names?)?$|^(metabolite|compound|biochemical)(_name|_identification)?$"
)
_NUMBER_PREFIX = {
    "entrez": "ncbigene:",
    "geneid": "ncbigene:",
    "gene_id": "ncbigene:",
    "chebi": "CHEBI:",
    "pubchem": "CID",
}
_UNSUPPORTED = {
    "methyl": (r"^cg\d{8}$", 0.5),
    "phospho": (r"[_-]p?[STY]\d+(_|$)", 0.5),
    "rppa": (r"[_-]p[STY]\d+|-[MRG]-[VCE]$", 0.1),
}
_NUMBER = r"^(\d+)(\.0)?$"


def feature_columns(annotations: Table, settings: Identifiers) -> pl.DataFrame:
    """From the columns beside the values: a label for each feature, and any identifiers, named `id N` in order of
    trust."""
    headings, cells = [fold(heading) for heading in annotations.header], annotations.cells
    cells = cells.select(pl.when(~pl.all().str.to_lowercase().is_in(MISSING)).then(pl.all()).name.keep())
    ids = [position for position, heading in enumerate(headings) if _ID_HEADING.search(heading)]
    names = [
        position for position, heading in enumerate(headings) if _NAME_HEADING.search(heading) and position not in ids
    ]
    if settings.features:
        label, ids, names = annotations.position(settings.features), [], []
    else:
        # Row numbers, as R and pandas write them, name nothing; nor does a sample that the study leaves out.
        unfit = _counts_rows(cells.to_series(0)) or cells.to_series(0).str.contains(r"^-?\d*[.,]\d*[1-9]").any()
        texts = [
            position
            for position in range(1, cells.width)
            if cells.to_series(position).tail(50).str.contains("[A-Za-z]{2}").any()
        ]
        label = next(iter(names + ids + texts), 0) if unfit and headings[0] != "id_ref" else 0

    def identifiers(position: int) -> pl.Series:
        column = cells.to_series(position)
        prefix = next((prefix for word, prefix in _NUMBER_PREFIX.items() if word in headings[position]), None)
        return column.str.replace(_NUMBER, prefix + "${1}") if prefix and not settings.numbers_are else column

    labels = cells.to_series(label)
    if label in ids:
        for position in names:
            labels = labels.fill_null(cells.to_series(position))
    else:
        for position in ids:
            labels = labels.zip_with(
                labels.is_not_null() | ~identifiers(position).str.contains(r"\d").fill_null(False),
                cells.to_series(position),
            )
    own = identifiers(label)
    if headings[label] == "id_ref" or _counts_rows(labels):
        own = own.str.replace(_NUMBER, "#${1}")
    columns = [
        *(identifiers(position) for position in ids if position != label),
        *(identifiers(position) for position in names if position != label),
    ]
    columns.insert(0 if label in ids or settings.features else len([each for each in ids if each != label]), own)
    return pl.DataFrame([labels.alias(LABEL), *(column.alias(f"id {rank}") for rank, column in enumerate(columns))])


def is_annotation_heading(cell: str) -> bool:
    """Whether a cell heads a column of names or identifiers, as against being one."""
    return not re.search(r"\d", cell) and bool(_ID_HEADING.search(fold(cell)) or _NAME_HEADING.search(fold(cell)))


def _counts_rows(labels: pl.Series) -> bool:
    numbers = labels.drop_nulls().cast(pl.Int64, strict=False)
    return len(numbers) > 2 and not numbers.has_nulls() and (numbers <= len(numbers) + 1).all()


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
    prefix = _NUMBER_PREFIX.get(settings.numbers_are or "", "")
    parts = cells.select("position", value=listed).explode("value")
    parts = parts.with_columns(pl.col("value").str.strip_chars().str.replace(_NUMBER, prefix + "${1}"))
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
        column for column in given.drop(LABEL) if not column.equals(given[LABEL].str.replace(_NUMBER, "#${1}"))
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
