"""Any matrices of genes, proteins, miRNAs or metabolites, read and identified as a study's are."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import StrictBool, model_validator

from moda_loaders.atlas.source import AtlasSource, Measurements, ToLogs, stem_of
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.source import Paths, SourceSettings
from moda_loaders.knowledge.streams import list_files
from moda_loaders.omics.scales import check_scale
from moda_loaders.omics.study_file import ANY_CASE, NumbersAre, Omic, Scale
from moda_loaders.omics.unlabelled import read_unlabelled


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
    matrix, mapping = read_unlabelled(name, omic, resolver)
    check_scale(matrix.values, omic.scale, f"{matrix.origin}: the scale")
    mapped = mapping.dropna(subset="id")
    logs = to_logs(matrix.values, name, omic).T
    return Measurements(
        file, stem_of(file.name), name, public, logs, mapped["position"].to_numpy(int), mapped["id"].to_list()
    )
