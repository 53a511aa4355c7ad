"""What a table calls its features."""

import re
from collections.abc import Sequence

import polars as pl

from moda_loaders.grid import MISSING, fold
from moda_loaders.omics.study_file import Identifiers
from moda_loaders.table import Table

LABEL = "feature"

# Only columns with such headings are taken for identifiers: any column of numbers would pass for Entrez ids.
_ID_HEADING = re.compile(
    r"entrez|ensembl|uniprot|protein_ids|kegg|hmdb|metabolome_database|chebi|pubchem|database_identifier|^gene_?id$"
)
_NAME_HEADING = re.compile(
    r"symbol|^feature$|^gene(_?names?)?$|^(metabolite|compound|biochemical)(_name|_identification)?$"
)
NUMBER_PREFIX = {
    "entrez": "ncbigene:",
    "geneid": "ncbigene:",
    "gene_id": "ncbigene:",
    "chebi": "CHEBI:",
    "pubchem": "CID",
}
NUMBER = r"^(\d+)(\.0)?$"


def feature_columns(annotations: Table, settings: Identifiers) -> pl.DataFrame:
    """From the columns beside the values: each feature's label, and its identifiers as `id N`, best first."""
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
        unfit = _counts_rows(cells.to_series(0)) or cells.to_series(0).str.contains(r"^-?\d*[.,]\d*[1-9]\d*$").any()
        texts = [
            position
            for position in range(1, cells.width)
            if cells.to_series(position).tail(50).str.contains("[A-Za-z]{2}").any()
        ]
        label = next(iter(names + ids + texts), 0) if unfit and headings[0] != "id_ref" else 0

    def identifiers(position: int) -> pl.Series:
        column = cells.to_series(position)
        prefix = next((prefix for word, prefix in NUMBER_PREFIX.items() if word in headings[position]), None)
        return column.str.replace(NUMBER, prefix + "${1}") if prefix and not settings.numbers_are else column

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
        own = own.str.replace(NUMBER, "#${1}")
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


def align_features(tables: Sequence[pl.DataFrame]) -> tuple[pl.DataFrame, list[pl.Series]]:
    """The features of several files as one sorted table, and where each file's rows are in it.

    A feature is known by its label in any letter case, and by which of its file's rows with that label it is.
    """
    key = pl.col(LABEL).str.to_lowercase()
    keyed = [table.with_columns(key=key, copy=pl.int_range(pl.len()).over(key)) for table in tables]
    every = (
        pl.concat(keyed, how="diagonal")
        .unique(["key", "copy"], keep="first")
        .sort("key", "copy")
        .with_row_index("place")
    )
    places = [own.join(every, on=["key", "copy"], maintain_order="left")["place"].cast(pl.Int64) for own in keyed]
    return every.drop("key", "copy", "place"), places
