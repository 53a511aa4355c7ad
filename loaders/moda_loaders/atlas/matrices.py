"""Any matrices of genes, proteins, miRNAs or metabolites, read and identified as a study's are."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, Self

import pandas as pd
from pydantic import StrictBool, model_validator

from moda_loaders.atlas.source import AtlasSource, Measurements, ToLogs, stem_of
from moda_loaders.errors import InputError
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.source import Paths, SourceSettings
from moda_loaders.knowledge.streams import list_files
from moda_loaders.omics.features import identify
from moda_loaders.omics.matrix import Matrix, read_matrix
from moda_loaders.omics.study_file import ANY_CASE, FAMILY_OF_OMIC, NumbersAre, Omic, Scale

_LEAST_KNOWN = 0.1  # of the features, for a matrix that can be read only with its samples in rows


class MatrixSettings(SourceSettings):
    """An entry under [atlas]. The settings that a study's omic also has mean the same."""

    omic: Annotated[Literal["mrna", "protein", "mirna", "metabolite"], ANY_CASE]
    scale: Scale
    public: StrictBool = False
    licence: str | None = None
    id_table: Paths | None = None  # one for all the matrices, or one for each
    sheet: str | None = None
    features: str | None = None
    numbers_are: NumbersAre = None
    values: str | None = None
    normalise: Annotated[Literal["quotient", "median", "total", "none"] | None, ANY_CASE] = None
    zeros: Annotated[Literal["missing", "measured"] | None, ANY_CASE] = None
    decimal: Literal[".", ","] | None = None

    @model_validator(mode="after")
    def _has_an_id_table_for_each(self) -> Self:
        if self.id_table and len(self.id_table) not in (1, len(self.path)):
            raise ValueError(
                f"it has {len(self.id_table)} id tables for {len(self.path)} paths; give one for all, or one for each."
            )
        return self


class Matrices(AtlasSource):
    title = "Matrices of unlabelled samples"
    licence = "not stated"
    expects = "a matrix of molecules and samples"
    section = "atlas"
    Options = MatrixSettings
    settings: MatrixSettings

    def stated_licence(self) -> str:
        return self.settings.licence or self.licence

    def measurements(self, resolver: Resolver, to_logs: ToLogs) -> Iterator[Measurements]:
        settings = self.settings
        as_in_a_study = settings.model_dump(include=set(Omic.model_fields) - {"id_table"})
        id_tables = settings.id_table or []
        for number, path in enumerate(settings.path):
            id_table = id_tables[number % len(id_tables)] if id_tables else None
            for file in list_files([path]):
                if file not in id_tables:
                    self.current_file = file
                    omic = Omic(file={0: file}, id_table=id_table, **as_in_a_study)
                    yield measure(file, settings.omic, omic, resolver, to_logs, public=settings.public)


def measure(file: Path, name: str, omic: Omic, resolver: Resolver, to_logs: ToLogs, *, public: bool) -> Measurements:
    """The matrix of the omic `name` in this file."""
    matrix, mapped = _read_either_way(name, omic, resolver)
    logs = to_logs(matrix.values, name, omic).T
    return Measurements(
        file, stem_of(file.name), name, public, logs, mapped["position"].to_numpy(int), mapped["id"].to_list()
    )


def _read_either_way(name: str, omic: Omic, resolver: Resolver) -> tuple[Matrix, pd.DataFrame]:
    """With no sample table to say which way round a matrix is, the way that names more molecules holds."""
    family = FAMILY_OF_OMIC[name]

    def read(*, turned: bool) -> tuple[Matrix, pd.DataFrame]:
        matrix = read_matrix(name, omic, turned=turned)
        return matrix, identify(matrix.features, omic, family, resolver, matrix.origin).dropna(subset="id")

    try:
        matrix, mapped = upright = read(turned=False)
    except InputError:
        with suppress(InputError):
            matrix, mapped = read(turned=True)
            if len(mapped) > len(matrix.values.T) * _LEAST_KNOWN:
                return matrix, mapped
        raise
    if len(mapped) >= len(matrix.samples):
        return upright
    try:
        return max(upright, read(turned=True), key=lambda reading: len(reading[1]))
    except InputError:
        # What is wrong with the other way round matters only if molecules head the columns.
        if resolver.resolve(matrix.samples["id"], family, measured=True)["id"].count() > len(mapped):
            raise
        return upright
