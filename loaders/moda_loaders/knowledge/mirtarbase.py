"""miRTarBase: miRNA targets with experimental support."""

from collections.abc import Iterator

import polars as pl

from moda_loaders.errors import InputError
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.columns import pubmed_ids, resolve_column, resolve_gene
from moda_loaders.knowledge.source import NOT_HUMAN, Source
from moda_loaders.knowledge.streams import Stream

# miRTarBase gives no score. These numbers only put strong evidence above weak.
_CONFIDENCE = {"Functional MTI": 1.0, "Functional MTI (Weak)": 0.5}


class Mirtarbase(Source):
    title = "miRTarBase"
    licence = "Free for academic use"
    citation = (
        "Cui S et al. miRTarBase 2025: updates to the collection of experimentally validated microRNA-target "
        "interactions. Nucleic Acids Res 2025. doi:10.1093/nar/gkae1072"
    )
    expects = "hsa_MTI.csv or miRTarBase_SE_WR.csv; save an older .xlsx release as CSV"
    addresses = ("https://awi.cuhk.edu.cn/miRTarBase/downloads/files/10.0/miRTarBase_SE_WR.csv",)
    release = "10.0"

    def part_of(self, stream: Stream) -> str | None:
        return "main" if stream.headings(",")[0] == "miRTarBase ID" else None

    def links(self, resolver: Resolver) -> Iterator[pl.DataFrame]:
        if resolver.molecules("mirna").is_empty():
            raise InputError(
                "no source gives the miRNAs that it names; run `moda fetch mirbase`, or remove it from graph.toml."
            )
        for stream in self.streams():
            older = "Target Gene (Entrez Gene ID)"
            columns: dict[str, str | int] = {
                "source": "miRNA",
                "symbol": "Target Gene",
                "entrez": older if older in stream.headings(",") else "Target Gene (Entrez ID)",
                "mirna_species": "Species (miRNA)",
                "gene_species": "Species (Target Gene)",
                "support": "Support Type",
                "pubmed": "References (PMID)",
            }
            for batch in stream.batches(columns, separator=",", quoted=True):
                rows = self.count(batch).select(pl.all().str.strip_chars())
                human = pl.col("mirna_species", "gene_species").is_in(["hsa", "Homo sapiens"])
                rows = self.keep(rows, pl.all_horizontal(human), NOT_HUMAN)
                rows = self.keep(rows, pl.col("support").is_in(list(_CONFIDENCE)), "negative result")
                rows = resolve_gene(
                    resolve_column(rows, "source", resolver, "mirna"),
                    "target",
                    resolver,
                    pl.col("entrez"),
                    pl.col("symbol"),
                )
                confidence = pl.col("support").replace_strict(_CONFIDENCE, return_dtype=pl.Float64)
                yield self.settle(
                    rows.with_columns(confidence=confidence, pubmed=pubmed_ids(pl.col("pubmed"))), "TARGETS"
                )
