"""The user's own table of what each feature is: its identifiers, and its classes."""

import polars as pl

from moda_loaders.errors import InputError, some_of, suggest
from moda_loaders.grid import fold
from moda_loaders.omics.annotations import LABEL, Role, feature_columns, role_and_heading
from moda_loaders.omics.classes import class_columns, classes_among, holds_classes
from moda_loaders.omics.formats import block
from moda_loaders.omics.inputs import open_grid
from moda_loaders.omics.shapes.transcripts import are_transcripts
from moda_loaders.omics.study_file import Identifiers
from moda_loaders.table import Table, find_table


def listed_identifiers(settings: Identifiers, labels: pl.Series) -> pl.DataFrame | None:
    """The identifiers that the table gives each feature, column by column; none if it gives only classes."""
    table = _read(settings)
    # Transcripts that were summed by this table already bear the names of its genes.
    has_labels = [labels.is_in(cells.implode()).any() for cells in table.cells]
    if not has_labels[0] and any(has_labels) and are_transcripts(table.cells.to_series(0)):
        return None
    given = feature_columns(Table(table.origin, ["id_ref", *table.header[1:]], table.cells), Identifiers())
    given = given.drop(LABEL, f"{Role.NAME} id_ref")
    if len(table.header) > 1 and all(role_and_heading(name)[0] == Role.SPECIES for name in given.columns):
        # A class such as "Carnitine" must not pass for the identity of all its members.
        if any(holds_classes(table.header[1], table.cells.to_series(1), each) for each in (settings, Identifiers())):
            return None
        given = table.cells.to_series(1).to_frame(f"{Role.ID} {table.header[1]}")
    return _per_feature(table, given, labels).select(pl.all().name.suffix(" of the id table"))


def with_listed_classes(features: pl.DataFrame, settings: Identifiers, origin: str) -> pl.DataFrame:
    """The features with the table's classes, which come before their own of the same heading.

    Every column that the study names as one of classes must be in one of the two.
    """
    headings = list(classes_among(features))
    if settings.id_table is not None and settings.classes != ():
        table = _read(settings)
        headings += table.header[1:]
        if columns := class_columns(Table(table.origin, table.header[1:], table.cells[:, 1:]), settings):
            listed = _per_feature(table, pl.DataFrame(columns), features[LABEL])
            features = features.with_columns(
                each.fill_null(features[each.name]) if each.name in features else each for each in listed
            )
    for name in settings.classes or ():
        if fold(name) not in map(fold, headings):
            raise InputError(
                f"{origin}: `classes` names '{name}', but no column beside the values or in an `id_table` has that "
                f"heading; {suggest(name, headings, 'correct it, or remove it.')}"
            )
    return features


def _read(settings: Identifiers) -> Table:
    grid = open_grid(settings.id_table, "id")
    return find_table(block(grid, "^!platform_table_begin", "^!platform_table_end") or grid)


def _per_feature(table: Table, columns: pl.DataFrame, labels: pl.Series) -> pl.DataFrame:
    """Columns of the table, with a row for each label. The cells of several rows with one label are joined."""
    keys = pl.Series("key", [fold(label) for label in labels], dtype=pl.String)
    own_keys = pl.Series([fold(label or "") for label in table.cells.to_series(0)])
    if not columns.width or not keys.is_in(own_keys.implode()).any():
        raise InputError(
            f"{table.origin}: its first column must hold the features ({some_of(keys)}), and another their identifiers."
        )
    joined = columns.group_by(key=own_keys, maintain_order=True).agg(pl.all().str.join("|"))
    rows = keys.to_frame().join(joined, on="key", how="left", maintain_order="left")
    return rows.drop("key").select(pl.all().replace("", None))
