"""Importance measures and seeds that were made elsewhere."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from moda_loaders.errors import InputError
from moda_loaders.grid import fold
from moda_loaders.omics.inputs import open_table
from moda_loaders.omics.layout import text_share

_MOLECULE_HEADINGS = ("node", "id", "molecule", "feature", "symbol", "gene", "seed", "name")
_SMALLER_IS_BETTER = re.compile(r"(adj\W?|raw_?)?[pq](\W?_?(val(ue)?|adj(ust(ed)?)?))?s?|fdr|rank")


def read_features(source: Path | pd.DataFrame) -> pd.DataFrame:
    """The measures, indexed by the first column. The further a value is from zero, the more important."""
    table = open_table(source, "features", _MOLECULE_HEADINGS)
    label = next((position for position, heading in enumerate(table.header) if fold(heading) in _MOLECULE_HEADINGS), 0)
    is_text = [text_share(column.to_frame()).mean() == 1 for column in table.cells]
    positions = [
        position
        for position in range(len(table.header))
        if position != label and table.header[position] and not is_text[position]
    ]
    measures = [table.header[position] for position in positions]
    if not measures or len(set(measures)) < len(measures):
        raise InputError(f"{table.origin}: give a column of molecules, then a uniquely headed column per measure.")
    for heading in measures:
        if _SMALLER_IS_BETTER.fullmatch(fold(heading)):
            raise InputError(
                f"{table.origin}: in column '{heading}' smaller seems to be better, but every measure must grow with "
                "importance; give -log10 of a p-value, or remove the column."
            )
    values = table.numbers(positions)
    features = pd.DataFrame(values, index=table.cells.to_series(label).fill_null("").to_list(), columns=measures)
    if not (np.nan_to_num(values) != np.nan_to_num(values[0])).any():
        raise InputError(f"{table.origin}: every molecule has the same values, so none can be ranked; check the file.")
    return features.sort_index(kind="stable")


def read_seeds(source: Path | pd.DataFrame) -> list[str]:
    """The molecules of the column that is headed so, or else of the first. The header may be left out."""
    table = open_table(source, "seeds", _MOLECULE_HEADINGS)
    headed = next((column for column, heading in enumerate(table.header) if fold(heading) in _MOLECULE_HEADINGS), None)
    # A later column such as `name` must not displace a first one of symbols under a heading of its own.
    if headed and text_share(table.cells[:, :1]).mean() == 1:
        headed = 0
    return (table.header[:1] if headed is None else []) + table.cells.to_series(headed or 0).drop_nulls().to_list()
