"""TRRUST: transcription factors and their targets, from the literature."""

from collections.abc import Iterator

import polars as pl

from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.source import NOT_HUMAN, Source, pubmed_ids

_SIGNS = {"Activation": 1, "Repression": -1}


class Trrust(Source):
    title = "TRRUST"
    licence = "CC BY-SA 4.0"
    expects = "trrust_rawdata.human.tsv: factor, target, mode and PubMed ids"

    def links(self, resolver: Resolver) -> Iterator[pl.DataFrame]:
        rows = self.tables("main", {"source": 0, "target": 1, "mode": 2, "pubmed": 3}, header=False)
        # The mouse file differs only in the letter case of its symbols, which the resolver ignores.
        like_mouse = pl.col("source").str.contains(r"^[A-Z][a-z\d]*[a-z]").mean() > 0.5
        rows = self.keep(rows, ~like_mouse, NOT_HUMAN).with_columns(
            sign=pl.col("mode").replace_strict(_SIGNS, default=None), pubmed=pubmed_ids(pl.col("pubmed"))
        )
        yield self.connect(rows, resolver, "REGULATES")
