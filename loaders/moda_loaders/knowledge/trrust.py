"""TRRUST: transcription factors and their targets, from the literature."""

from collections.abc import Iterator

import polars as pl

from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.identifiers.spelling import is_rodent_symbol
from moda_loaders.knowledge.columns import pubmed_ids
from moda_loaders.knowledge.source import NOT_HUMAN, Source

_SIGNS = {"Activation": 1, "Repression": -1}


class Trrust(Source):
    title = "TRRUST"
    licence = "CC BY-SA 4.0"
    citation = (
        "Han H et al. TRRUST v2: an expanded reference database of human and mouse transcriptional regulatory "
        "interactions. Nucleic Acids Res 2018. doi:10.1093/nar/gkx1013"
    )
    expects = "trrust_rawdata.human.tsv: factor, target, mode and PubMed ids"
    addresses = ("https://www.grnpedia.org/trrust/data/trrust_rawdata.human.tsv",)
    release = "2"

    def links(self, resolver: Resolver) -> Iterator[pl.DataFrame]:
        rows = self.tables("main", {"source": 0, "target": 1, "mode": 2, "pubmed": 3}, header=False)
        like_mouse = is_rodent_symbol(pl.col("source")).mean() > 0.5
        rows = self.keep(rows, ~like_mouse, NOT_HUMAN).with_columns(
            sign=pl.col("mode").replace_strict(_SIGNS, default=None), pubmed=pubmed_ids(pl.col("pubmed"))
        )
        yield self.connect(rows, resolver, "REGULATES")
