"""Importance measures and seeds that were made elsewhere."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from moda_loaders.errors import InputError
from moda_loaders.omics.sources import open_table
from moda_loaders.table import fold

_MOLECULE_HEADINGS = ("node", "id", "molecule", "feature", "symbol", "gene", "seed", "name")
_SMALLER_IS_BETTER = re.compile(r"(adj\W?|raw_?)?[pq](\W?_?(val(ue)?|adj(ust(ed)?)?))?s?|fdr|rank")


def read_features(source: Path | pd.DataFrame) -> pd.DataFrame:
    """The measures, indexed by the first column. The further a value is from zero, the more important."""
    table = open_table(source, "features", _MOLECULE_HEADINGS)
    measures = table.header[1:]
    if not measures or len(set(measures)) < len(measures):
        raise InputError(f"{table.origin}: give a column of molecules, then a uniquely headed column per measure.")
    for heading in measures:
        if _SMALLER_IS_BETTER.fullmatch(fold(heading)):
            raise InputError(
                f"{table.origin}: in column '{heading}' smaller seems to be better, but every measure must grow with "
                "importance; give -log10 of a p-value, or remove the column."
            )
    values = table.numbers(range(1, len(table.header)))
    features = pd.DataFrame(values, index=table.cells.to_series(0).fill_null("").to_list(), columns=measures)
    if not (np.nan_to_num(values) != np.nan_to_num(values[0])).any():
        raise InputError(f"{table.origin}: every molecule has the same values, so none can be ranked; check the file.")
    return features.sort_index(kind="stable")


def read_seeds(source: Path | pd.DataFrame) -> list[str]:
    """The first column's molecules. The header may be left out."""
    table = open_table(source, "seeds", _MOLECULE_HEADINGS)
    has_header = fold(table.header[0]) in _MOLECULE_HEADINGS
    return ([] if has_header else table.header[:1]) + table.cells.to_series(0).drop_nulls().to_list()
