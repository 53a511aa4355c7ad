"""HuRI: binary protein interactions, as pairs of Ensembl gene ids."""

from collections.abc import Iterator

import polars as pl

from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.source import Source


class Huri(Source):
    title = "HuRI"
    licence = "CC BY 4.0"
    citation = (
        "Luck K et al. A reference map of the human binary protein interactome. Nature 2020. "
        "doi:10.1038/s41586-020-2188-x"
    )
    expects = "HuRI.tsv: two human Ensembl gene ids on each line"
    addresses = ("https://interactome-atlas.org/data/HuRI.tsv",)
    release = "2020"

    def links(self, resolver: Resolver) -> Iterator[pl.DataFrame]:
        yield self.connect(self.tables("main", {"source": 0, "target": 1}, header=False), resolver, "INTERACTS_WITH")
