"""What a table calls its features."""

import re
from collections.abc import Sequence
from enum import StrEnum

import polars as pl

from moda_loaders.grid import MISSING, fold
from moda_loaders.omics.study_file import Identifiers
from moda_loaders.table import Table

LABEL = "feature"

# Only columns with such headings are taken for identifiers: any column of numbers would pass for Entrez ids.
_ID_HEADING = re.compile(
    r"entrez|ensembl|uniprot|protein[._]?ids?$|kegg|hmdb|metabolome_database|chebi|pubchem|database_identifier"
    r"|^gene_?id$|accessions?$|^(pg\.)?protein(\.?groups?)?$"
)
_NAME_HEADING = re.compile(
    r"symbol|^feature$|^name$|^(external_|pg\.)?genes?([._]?names?)?$"
    r"|^(metabolite|compound|biochemical|chemical|analyte)s?([._]?name|_identification)?$|:compound_name$"
    r"|^row_identity(_\(main_id\))?$|^lipids?([._]?(name|species))?$"
)
_SPECIES_HEADING = re.compile(r"organism|species|entry_name|fasta|description|^(pg\.)?protein[._]?names?$")
NUMBER_PREFIX = {
    "entrez": "ncbigene:",
    "geneid": "ncbigene:",
    "gene_id": "ncbigene:",
    "chebi": "CHEBI:",
    "pubchem": "CID",
}
_TOTALS = (
    r"(?i)^(```.*|(grand[ _]?)?totals?|sum|_+(no_feature|ambiguous|too_low_aqual|not_aligned|alignment_not_unique)"
    r"|n_(unmapped|multimapping|nofeature|ambiguous))\.?$"
)
_PEAK_NUMBERS = ("row_id", "alignment_id")  # MZmine's and MS-DIAL's
_ASSEMBLED = r"^(XLOC_|TCONS_|MSTRG\.)\d"  # an assembler's own numbering of genes
NUMBER = r"^(\d+)(\.0)?$"


class Role(StrEnum):
    """What a column says about its features."""

    ID = "id"
    NAME = "name"
    NUMBERS = "numbers"  # of no stated database, and as likely to count rows
    SPECIES = "species"
    CLASS = "class"  # which has no part in identifying them


def role_and_heading(column: str) -> tuple[Role, str]:
    """What a name that `feature_columns` gave stands for."""
    role, _, heading = column.partition(" ")
    return Role(role), heading


def feature_columns(annotations: Table, settings: Identifiers) -> pl.DataFrame:
    """From the columns beside the values: each feature's label, and each column that helps to identify it."""
    headings, cells = [fold(heading) for heading in annotations.header], annotations.cells
    cells = cells.select(pl.when(~pl.all().str.to_lowercase().is_in(MISSING)).then(pl.all()).name.keep())
    if headings[0] in _PEAK_NUMBERS and not settings.features:
        cells = _with_numbered_peaks(cells, headings)
    roles = {position: role for position, heading in enumerate(headings) if (role := _role(heading))}
    if settings.features:
        label = annotations.position(settings.features)
        roles = {each: role for each, role in roles.items() if role == Role.SPECIES or each == label}
    else:
        label = _label(cells, headings, roles, settings)
    if roles.get(label) != Role.ID:
        roles[label] = Role.NAME
    if label and 0 not in roles and not settings.features and _is_numbers(cells.to_series(0)):
        roles[0] = Role.NUMBERS

    columns = {}
    for position, role in sorted(roles.items()):
        column = cells.to_series(position)
        prefix = next((prefix for word, prefix in NUMBER_PREFIX.items() if word in headings[position]), None)
        if (headings[position] == "id_ref" or _counts_rows(column)) and role != Role.SPECIES:
            column = column.str.replace(NUMBER, "#${1}")
        elif prefix and not settings.numbers_are:
            column = column.str.replace(NUMBER, prefix + "${1}")
        elif position != label and role != Role.SPECIES and not settings.numbers_are and _is_numbers(column):
            role = Role.NUMBERS
        name = f"{role} {annotations.header[position] or f'column {position + 1}'}"
        columns[f"{name} ({position + 1})" if name in columns else name] = column
    return pl.DataFrame({LABEL: _labels(cells, label, roles)} | columns)


def _with_numbered_peaks(cells: pl.DataFrame, headings: list[str]) -> pl.DataFrame:
    """A peak that nobody has identified goes by its number, which is no database's."""
    names = next((position for position, heading in enumerate(headings) if _role(heading) == Role.NAME), 0)
    is_named = pl.nth(names).str.to_lowercase().ne("unknown").fill_null(False) & (names > 0)
    return cells.with_columns(pl.when(is_named).then(pl.nth(names)).otherwise("unidentified peak " + pl.first()))


def _role(heading: str) -> Role | None:
    patterns = {Role.ID: _ID_HEADING, Role.NAME: _NAME_HEADING, Role.SPECIES: _SPECIES_HEADING}
    return next((role for role, pattern in patterns.items() if pattern.search(heading)), None)


def _label(cells: pl.DataFrame, headings: list[str], roles: dict[int, Role], settings: Identifiers) -> int:
    """The first column names the features, unless it numbers or classes them and another names them."""
    first = cells.to_series(0)
    headed = [position for wanted in (Role.NAME, Role.ID) for position, role in roles.items() if role == wanted]
    texts = [each for each in range(1, cells.width) if cells.to_series(each).tail(50).str.contains("[A-Za-z]{2}").any()]
    if headings[0] == "id_ref":
        return 0
    # Row numbers name nothing; nor does a sample that the study leaves out.
    is_numbering = _counts_rows(first) or (headed and 2 * first.str.contains(_ASSEMBLED).sum() > len(first))
    if is_numbering or first.str.contains(r"^-?\d*[.,]\d*[1-9]\d*$").any() or not first.count():
        return next((position for position in headed + texts if position), 0)
    is_relied_on = settings.id_table is not None or settings.numbers_are or first.is_in(list(settings.map)).any()
    if 0 in headed or is_relied_on:
        return 0
    if _is_numbers(first):
        return next(iter(headed + [each for each in texts if _is_codes(cells.to_series(each))]), 0)
    return headed[0] if headed and not _is_varied(first) else 0


def _labels(cells: pl.DataFrame, label: int, roles: dict[int, Role]) -> pl.Series:
    """A row without a label goes by what another column calls it."""
    labels = cells.to_series(label)
    for position, role in roles.items():
        column = cells.to_series(position)
        if role == Role.NAME and roles[label] == Role.ID:
            labels = labels.fill_null(column)
        elif role == Role.ID or (role == Role.NUMBERS and not _counts_rows(column)):
            labels = labels.zip_with(labels.is_not_null() | ~column.str.contains(r"\d").fill_null(False), column)
    return labels


def are_totals(labels: pl.Series) -> pl.Series:
    """The rows that are no feature's: sums, the reads that fit no gene, and the fence around a pasted table."""
    return labels.str.contains(_TOTALS).fill_null(False)


def is_annotation_heading(cell: str) -> bool:
    """Whether a cell heads a column of names or identifiers, as against being one."""
    return not re.search(r"\d", cell) and _role(fold(cell)) in (Role.ID, Role.NAME)


def _is_numbers(column: pl.Series) -> bool:
    return 2 * column.str.contains(NUMBER).sum() > column.count()


def _is_varied(column: pl.Series) -> bool:
    return 2 * column.drop_nulls().n_unique() > column.count()


def _is_codes(column: pl.Series) -> bool:
    """Symbols and accessions differ from row to row, and have no spaces."""
    return _is_varied(column) and 2 * column.str.contains(" ").sum() < column.count()


def _counts_rows(labels: pl.Series) -> bool:
    numbers = labels.drop_nulls().cast(pl.Int64, strict=False)
    is_whole = len(numbers) > 2 and not numbers.has_nulls()
    return is_whole and numbers.n_unique() > 2 and bool((numbers <= len(numbers) + 1).all())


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
