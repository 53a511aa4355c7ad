"""A matrix that comes without a sample table."""

from contextlib import suppress

import pandas as pd

from moda_loaders.errors import InputError
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.omics.features import identify
from moda_loaders.omics.matrix import Matrix, read_matrix
from moda_loaders.omics.study_file import FAMILY_OF_OMIC, Omic

_LEAST_KNOWN = 0.1  # of the features, for a matrix that can be read only with its samples in rows


def read_unlabelled(name: str, omic: Omic, resolver: Resolver) -> tuple[Matrix, pd.DataFrame]:
    """The matrix and its features' mapping. Of the two ways round, the one that names more molecules holds."""
    family = FAMILY_OF_OMIC[name]

    def read(*, turned: bool) -> tuple[Matrix, pd.DataFrame]:
        matrix = read_matrix(name, omic, turned=turned)
        return matrix, identify(matrix.features, omic, family, resolver, matrix.origin)

    try:
        matrix, mapping = upright = read(turned=False)
    except InputError:
        with suppress(InputError):
            matrix, mapping = read(turned=True)
            if mapping["id"].count() > len(matrix.values.T) * _LEAST_KNOWN:
                return matrix, mapping
        raise
    if mapping["id"].count() >= len(matrix.samples):
        return upright
    try:
        return max(upright, read(turned=True), key=lambda reading: reading[1]["id"].count())
    except InputError:
        # What is wrong with the other way round matters only if molecules head the columns.
        if resolver.resolve(matrix.samples["id"], family, measured=True)["id"].count() > mapping["id"].count():
            raise
        return upright
