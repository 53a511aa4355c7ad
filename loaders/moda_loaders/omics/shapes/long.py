"""A long table, which has a row for each sample and feature."""

import re
from collections.abc import Collection
from dataclasses import replace

import polars as pl

from moda_loaders.errors import InputError, some_of
from moda_loaders.grid import MISSING, Grid, fold, in_one_spelling
from moda_loaders.omics.annotations import is_annotation_heading
from moda_loaders.omics.layout import first_full_row, heads_samples, is_numeric
from moda_loaders.omics.quantities import first_quantity, without_run_file
from moda_loaders.omics.shapes.export import Column, Export, assemble, best_first
from moda_loaders.table import Table, find_table

_RUN_HEADING = re.compile(r"(r\.)?file[._]?name|run|raw[._]?file|replicate_?name")
_FEATURE_HEADING = re.compile(r"assay|olink_?id|seq_?id|variable|target|molecule|lipid|mirna|probe")
_NO_QUANTITY = re.compile(r"index|.*(lod|loq)|(.*[._])?[pq][._-]?val(ue)?|padj|fdr|.*(logfc|log2fc|foldchange)")
# Rows that measure nothing in the sample: a search's decoys, and an assay's controls.
_UNWANTED = {"egisdecoy": "(?i)^true$", "decoy": "(?i)^(true|1)$", "assaytype": "(?i)ctrl|control"}
_MOST_COLUMNS = 400
_MOST_UNNAMED_QUANTITIES = 4
_SAMPLE, _FEATURE = "sample", "feature"


class QuantityInDoubt(InputError):
    """Several columns of a long table could be the values."""

    def __init__(self, origin: str, choices: list[str]) -> None:
        super().__init__(
            f"{origin}: it has a row for each sample and feature, and {some_of(choices, 8)} could each be the values; "
            "name one with `values`."
        )
        self.origin, self.choices = origin, choices


def from_long(grid: Grid, expected: Collection[str], values: str | None) -> Export | None:
    """The table with a column for each sample, or None if it is not long."""
    header = [cell or "" for cell in grid.cells.row(first_full_row(grid))]
    if not 3 <= len(header) <= _MOST_COLUMNS or not (values or first_quantity(header) or _names_samples(header)):
        return None
    table = _without_unwanted(find_table(grid, set(filter(None, header))))
    first = table.cells.to_series(0)
    if first.is_unique().all() and not is_numeric(first):
        return None
    quantity = table.find(named) if (named := values or first_quantity(header)) else None
    if (sample := _sample_column(table, expected, quantity)) is None:
        return None
    if not (features := _feature_columns(table, sample, quantity)):
        return None
    if values:
        quantity = table.position(values)
    if quantity is None and (quantity := _unnamed_quantity(table, sample, features)) is None:
        return None
    if not is_numeric(table.cells.to_series(quantity)):
        return None
    if not _names_samples(header):
        # With no heading to go by, only the fit of the rows shows that the table is long.
        if not (names := _sample_names(table, sample, features, quantity)):
            return None
        table = replace(table, header=[*table.header, names[0]], cells=table.cells.hstack([names[1].alias("names")]))
        sample = len(table.header) - 1
    return _widen(grid, table, sample, features, quantity)


def _names_samples(headings: list[str]) -> bool:
    return heads_samples(headings) or any(_RUN_HEADING.fullmatch(fold(heading)) for heading in headings)


def _without_unwanted(table: Table) -> Table:
    cells = table.cells
    for heading, name in zip(table.header, cells.columns, strict=True):
        if pattern := _UNWANTED.get(re.sub(r"[\W_]", "", heading.lower())):
            cells = cells.filter(~pl.col(name).str.contains(pattern).fill_null(False))
    return Table(table.origin, table.header, cells, table.separator)


def _repeats(cells: pl.Series) -> bool:
    return 0 < 1.5 * cells.drop_nulls().n_unique() <= cells.count()


def _heads_features(heading: str) -> bool:
    return is_annotation_heading(heading) or bool(_FEATURE_HEADING.fullmatch(fold(heading)))


def _sample_column(table: Table, expected: Collection[str], quantity: int | None) -> int | None:
    """The heading tells, or else the names that are expected, or else that the table has no other column."""
    columns = {position: cells for position, cells in enumerate(table.cells) if position != quantity}
    headed = [each for each in columns if heads_samples([table.header[each]])]
    # DIA-NN has both the run's name and its file's path.
    headed = headed or [each for each in columns if _names_samples([table.header[each]])][::-1]
    if headed:
        best = max(headed, key=lambda each: columns[each].n_unique())
        return best if _repeats(columns[best]) else None
    crossed = [each for each, cells in columns.items() if _repeats(cells)]
    others = [each for each in crossed if not _heads_features(table.header[each])]
    wanted = set(map(fold, expected))
    named = [each for each in crossed if len(wanted & set(map(fold, columns[each].drop_nulls().unique()))) > 3]
    # tidyr and reshape2 call the former headings `name` or `variable`, whichever they were.
    former = [each for each in crossed if fold(table.header[each]) in ("name", "variable")]
    if len(crossed) > 1 and (found := named or (others if len(others) < len(crossed) else former) or former):
        return max(found, key=lambda each: columns[each].n_unique())
    return None


def _feature_columns(table: Table, sample: int, quantity: int | None) -> list[int]:
    """Those that may tell the features apart. An attribute of the samples cannot, whatever its heading."""
    samples = table.cells.to_series(sample)
    varying = [
        position
        for position, cells in enumerate(table.cells)
        if position not in (sample, quantity)
        and (_heads_features(table.header[position]) or not is_numeric(cells))
        and not _follows(cells, samples)
    ]
    headed = [position for position in varying if _heads_features(table.header[position])]
    return headed or [position for position in varying if _repeats(table.cells.to_series(position))]


def _sample_names(table: Table, sample: int, features: list[int], quantity: int) -> Column | None:
    """The column that has one value for each feature, if need be with another: a patient and a visit."""
    columns = table.cells.get_columns()
    named = [columns[each] for each in features]
    others = [each for each in range(len(columns)) if each not in (sample, quantity, *features)]
    for key in ([sample], *(sorted([sample, other]) for other in others if _repeats(columns[other]))):
        names = table.cells.select(pl.concat_str(pl.nth(key), separator="_")).to_series()
        if _repeats(names) and _follows(columns[quantity], names, *named):
            return " with ".join(table.header[each] for each in key), names
    return None


def _follows(cells: pl.Series, *keys: pl.Series) -> bool:
    """Whether rows that agree in the keys always agree in these cells."""
    rows = pl.DataFrame([each.alias(str(number)) for number, each in enumerate((cells, *keys))])
    return rows.n_unique() == rows.drop("0").n_unique()


def _unnamed_quantity(table: Table, sample: int, features: list[int]) -> int | None:
    """The column of numbers that belongs neither to the samples nor to the features."""
    samples, named = table.cells.to_series(sample), table.cells[:, features].get_columns()
    choices = [
        position
        for position, cells in enumerate(table.cells)
        if position not in (sample, *features)
        and table.header[position]
        and not _NO_QUANTITY.fullmatch(fold(table.header[position]))
        and is_numeric(cells)
        and not (_follows(cells, samples) or _follows(cells, *named))
        and _follows(cells, samples, *named)
    ]
    # With no heading to go by, many columns of numbers are a wide table whose samples were measured repeatedly.
    is_headed = all(_heads_features(table.header[each]) for each in features)
    if 1 < len(choices) <= _MOST_UNNAMED_QUANTITIES and is_headed:
        raise QuantityInDoubt(table.origin, [table.header[each] for each in choices])
    return choices[0] if len(choices) == 1 else None


def _widen(grid: Grid, table: Table, sample: int, features: list[int], quantity: int) -> Export:
    names, value = table.cells.columns, table.cells.columns[quantity]
    # A remark or a row of totals has no sample, or no feature.
    rows = table.cells.filter(pl.nth(sample).is_not_null(), pl.any_horizontal(pl.nth(features).is_not_null()))
    rows = rows.with_columns(pl.when(~pl.col(value).str.to_lowercase().is_in(MISSING)).then(value).alias(value))
    rows = rows.with_columns(in_one_spelling(rows.to_series(sample)))
    key = _feature_key(Table(table.origin, table.header, rows.drop_nulls(value)), sample, features, quantity)
    rows = rows.with_columns(pl.nth(sample).alias(_SAMPLE), pl.struct(pl.nth(key)).rank("dense").alias(_FEATURE))

    def facts(of: str) -> list[tuple[str, pl.Series]]:
        """The columns that have one cell for each sample, or for each feature."""
        first = rows.unique(of, keep="first").sort(of)
        return [
            (heading, first[name])
            for position, (heading, name) in enumerate(zip(table.header, names, strict=True))
            if position not in (sample, quantity) and heading and _follows(rows[name], rows[of])
        ]

    attributes = {heading: cells.to_list() for heading, cells in facts(_SAMPLE) if cells.n_unique() > 1}
    measured = rows.group_by(_FEATURE, _SAMPLE).agg(pl.col(value).drop_nulls().first())
    samples = rows[_SAMPLE].unique().sort()
    wide = measured.with_columns(pl.col(_SAMPLE).rank("dense")).pivot(_SAMPLE, index=_FEATURE, values=value)
    wide = wide.sort(_FEATURE)
    plain = [without_run_file(name) for name in samples]
    return assemble(
        grid,
        best_first(facts(_FEATURE)),
        [
            (name, wide[str(number)])
            for number, name in enumerate(plain if len(set(plain)) == len(plain) else samples, 1)
        ],
        attributes,
        quantity=table.header[quantity],
        notes=[
            f"The table is long, with samples in '{table.header[sample]}' and values in '{table.header[quantity]}'."
        ],
    )


def _feature_key(table: Table, sample: int, features: list[int], quantity: int) -> list[int]:
    """The broadest column that has one value for each sample, so that a protein's peptides are one feature.

    Failing that, several together: one protein may be on two panels.
    """
    columns = table.cells.get_columns()
    singly = sorted(features, key=lambda each: (columns[each].has_nulls(), columns[each].n_unique()))
    panels = [position for position, heading in enumerate(table.header) if fold(heading) == "panel"]
    for key in (*([each] for each in singly if not columns[each].has_nulls()), features, features + panels):
        if _follows(columns[quantity], columns[sample], *(columns[each] for each in key)):
            return list(dict.fromkeys(key))
    distinct = table.cells.unique([columns[each].name for each in (sample, quantity, *features)], maintain_order=True)
    twice = distinct.filter(pl.struct(pl.nth([sample, *features])).is_duplicated()).row(0)
    raise InputError(
        f"{table.origin}: the sample '{twice[sample]}' has several values of '{table.header[quantity]}' for "
        f"'{twice[singly[0]]}'. If they are of peptides, name a column of proteins' amounts with `values`; if of "
        "repeated runs, give each run a name of its own."
    )
