"""A table of features by signatures: fold changes, t statistics, or single patients' z-scores."""

from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from moda_loaders.errors import InputError, some_of, suggest
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.omics.annotations import feature_columns
from moda_loaders.omics.features import UNWANTED, identify
from moda_loaders.omics.study_file import FAMILY_OF_OMIC, Omic
from moda_loaders.omics.unlabelled import read_unlabelled
from moda_loaders.settings import validate
from moda_loaders.table import Table

_MOST_OF_ONE_SIGN = 50


def read_signatures(
    source: Any, omic: str, resolver: Resolver, **identifiers: Any
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The features' mapping, as `identify` gives it, and their values, with a column for each signature.

    `source` is a file or a DataFrame, and `identifiers` are settings of a study's omic, such as `id_table`.
    """
    if omic not in FAMILY_OF_OMIC:
        raise InputError(f"'{omic}' is not an omic that MODA reads; {suggest(omic, FAMILY_OF_OMIC)}")
    settings = validate(Omic, {"file": {0: source}, "scale": "log_ratio", **identifiers}, "moda upstream")
    if isinstance(source, pd.DataFrame) and source.empty:
        raise InputError("The table of signatures has no rows or no columns; give features by signatures.")
    if isinstance(source, pd.DataFrame) and all(map(pd.api.types.is_numeric_dtype, source.dtypes)):
        # Numbers that are already numbers need not be written out and read again.
        origin, values = "The table of signatures", source.rename(columns=str).astype(float)
        labels = pl.DataFrame([pl.Series([str(each).strip() for each in source.index], dtype=pl.String)])
        features = feature_columns(Table(origin, [str(source.index.name or "feature")], labels), settings)
        mapping = identify(features, settings, FAMILY_OF_OMIC[omic], resolver, origin)
    else:
        matrix, mapping = read_unlabelled(omic, settings, resolver)
        origin, values = matrix.origin, pd.DataFrame(matrix.values.T, columns=matrix.samples["id"].to_list())
    _require_changes(values, origin)
    return mapping[~mapping["reason"].isin(UNWANTED)].assign(origin=origin), values


def _require_changes(values: pd.DataFrame, origin: str) -> None:
    """Abundances or p-values would give confident nonsense."""
    if len(repeated := values.columns[values.columns.duplicated()]):
        raise InputError(f"{origin}: several columns are headed {some_of(repeated)}; give each signature its own name.")
    numbers = values.to_numpy()
    if np.isinf(numbers).any():
        raise InputError(f"{origin}: it has infinite values; leave those cells empty, or cap them.")
    # A short list may well hold only rises, and so may a list that marks its members with 1.
    rising = values[values.columns[~(values < 0).any()]]
    if len(unsigned := rising.columns[rising.nunique() > _MOST_OF_ONE_SIGN]):
        raise InputError(
            f"{origin}: nothing falls in {some_of(unsigned)}, as if it held abundances, ratios or p-values. Keep only "
            "columns of signed changes, such as log fold changes, t statistics or z-scores."
        )
