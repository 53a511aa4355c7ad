"""The classes that a user's table sorts its features into, such as Metabolon's sub-pathways."""

import re
from collections import Counter

import pandas as pd
import polars as pl

from moda_loaders.grid import MISSING, fold
from moda_loaders.omics.annotations import Role, role_and_heading
from moda_loaders.omics.layout import text_share
from moda_loaders.omics.study_file import Identifiers
from moda_loaders.table import Table

_HEADING = re.compile(
    r"(.*_)?(lipid|compound|chemical)?(super|sub|main)?(class(es)?|pathways?)(_?names?)?"
    r"|(lipid|compound|chemical|metabolite|functional)_?category|ontology"
)
# Such a column was made from the results, which it would only confirm.
_VERDICT = (
    r"(?i)^((not?n?)[\W_]?)?(up|down|ns|n\.s|de|deg|sig|significant|changed?|unchanged|stable|(in|de)creased?"
    r"|high(er)?|low(er)?|true|false|yes|no)([\W_]?regulated)?([\W_]|$)"
)
_NO_CLASS = re.compile(
    r"un(known|classified|assigned|annotated|identified|named)s?|others?|misc(ellaneous)?|-+|\?"
    r"|no_?(super|sub)?_?(pathway|class)|not_(classified|assigned|available)"
)
_LIST_SEPARATOR = re.compile(r"\s*(?:[;|]|///)\s*")


def is_class_heading(heading: str) -> bool:
    """Whether a column with this heading usually holds classes."""
    return bool(_HEADING.fullmatch(re.sub(r"[\W_]+", "_", fold(heading)).strip("_")))


def holds_classes(heading: str, cells: pl.Series, settings: Identifiers) -> bool:
    """The study file's word decides; without it, the heading and the cells do."""
    if settings.classes is not None:
        return fold(heading) in map(fold, settings.classes)
    if not is_class_heading(heading):
        return False
    filled = cells.filter(~cells.str.to_lowercase().is_in(MISSING))
    return 2 * (text_share(filled.to_frame()) == 1).sum() > len(filled) > 2 * filled.str.contains(_VERDICT).sum()


def class_columns(table: Table, settings: Identifiers) -> list[pl.Series]:
    """The columns of classes, named as the columns of a table of features are."""
    found = {
        f"{Role.CLASS} {heading}": cells
        for heading, cells in zip(table.header, table.cells, strict=True)
        if holds_classes(heading, cells, settings)
    }
    return [cells.alias(name) for name, cells in found.items()]


def classes_among(features: pl.DataFrame) -> dict[str, pl.Series]:
    """A table of features' columns of classes, by their headings."""
    prefix = f"{Role.CLASS} "
    return {role_and_heading(cells.name)[1]: cells for cells in features if cells.name.startswith(prefix)}


def class_members(features: pl.DataFrame) -> pd.DataFrame:
    """A row for each feature's `position` and each `class` that a `column` gives it."""
    rows = []
    for heading, cells in classes_among(features).items():
        classes = _classes_of_cells(cells.drop_nulls().to_list())
        rows += [(position, heading, name) for position, cell in enumerate(cells) for name in classes.get(cell, ())]
    return pd.DataFrame(rows, columns=["position", "column", "class"]).astype({"position": int})


def _classes_of_cells(cells: list[str]) -> dict[str, list[str]]:
    """What each distinct cell names, with one spelling for each class: its commonest.

    A cell is a list only if one of its parts is also in another cell, for "Urea cycle; Arginine and Proline
    Metabolism" is one class.
    """
    parts = {cell: [each for each in _LIST_SEPARATOR.split(cell) if each] for cell in cells}
    uses = Counter(key for keys in {frozenset(map(fold, own)) for own in parts.values()} for key in keys)
    named = {cell: own if any(uses[fold(each)] > 1 for each in own) else [cell] for cell, own in parts.items()}
    spellings: dict[str, str] = {}
    for name, _ in Counter(name for cell in cells for name in named[cell]).most_common():
        if name.lower() not in MISSING and not _NO_CLASS.fullmatch(fold(name)):
            spellings.setdefault(fold(name), name)
    return {cell: sorted({spellings[key] for key in map(fold, own) if key in spellings}) for cell, own in named.items()}
