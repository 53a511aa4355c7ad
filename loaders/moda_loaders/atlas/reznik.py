"""Eight cohorts of tissue metabolites, as Reznik et al. harmonised them."""

from collections.abc import Iterator

from moda_loaders.atlas.matrices import measure
from moda_loaders.atlas.source import AtlasSource, Measurements, ToLogs, stem_of
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.omics.study_file import Omic

_COMMIT = "688a08b0f8090e88200466137297f07ee01a9394"
_FOLDER = f"https://raw.githubusercontent.com/dfci/pancanmet_analysis/{_COMMIT}/data/metabolomics"
_MATRICES = {f"{each}_metdata": each for each in ("BLCA", "BRCA", "BRCATang", "LGG", "OV", "PAAD", "PRAD", "PRADLODA")}


class Reznik(AtlasSource):
    """Its id tables are not used: they place few more names, and give a sulfate or a lipid another compound's id."""

    title = "Pan-cancer metabolomics of Reznik et al."
    licence = "LGPL-3.0 (the repository's)"
    citation = (
        "Reznik E et al. A landscape of metabolic variation across tumor types. Cell Syst 2018. "
        "doi:10.1016/j.cels.2017.12.014"
    )
    expects = "the cohorts' matrices under their published names, such as BRCA_metdata.csv"
    addresses = tuple(f"{_FOLDER}/{cohort}/{stem}.csv" for stem, cohort in _MATRICES.items())
    release = _COMMIT[:10]

    def measurements(self, resolver: Resolver, to_logs: ToLogs) -> Iterator[Measurements]:
        # Only the published names, so that a lab's own file in the same folder does not become public.
        for file in self.files:
            if stem_of(file.name) in _MATRICES:
                self.current_file = file
                yield measure(file, "metabolite", Omic(file={0: file}, scale="linear"), resolver, to_logs, public=True)
