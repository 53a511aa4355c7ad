"""NCBI Gene: the chromosome band and Entrez id of the genes that HGNC names."""

import polars as pl

from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.columns import chromosome_band
from moda_loaders.knowledge.source import NOT_HUMAN, Catalogue, Source
from moda_loaders.knowledge.streams import Stream


class NcbiGene(Source):
    title = "NCBI Gene"
    licence = "Public domain"
    citation = (
        "Brown GR et al. Gene: a gene-centered information resource at NCBI. Nucleic Acids Res 2015. "
        "doi:10.1093/nar/gku1055"
    )
    expects = "Homo_sapiens.gene_info, and list hgnc among the sources too"
    addresses = ("https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO/Mammalia/Homo_sapiens.gene_info.gz",)

    def part_of(self, stream: Stream) -> str | None:
        return "main" if stream.headings()[:2] == ["tax_id", "GeneID"] else None

    def catalogue(self) -> Catalogue:
        rows = self.tables("main", {"taxon": "tax_id", "entrez": "GeneID", "xrefs": "dbXrefs", "band": "map_location"})
        self._genes = self.keep(rows, pl.col("taxon") == "9606", NOT_HUMAN).select(
            id="hgnc:" + pl.col("xrefs").str.extract(r"HGNC:(\d+)"),
            band=chromosome_band(pl.col("band")),
            xrefs=pl.concat_list("ncbigene:" + pl.col("entrez")),
        )
        return Catalogue(annotations=self._genes.drop_nulls("id"))

    def links(self, resolver: Resolver) -> list[pl.DataFrame]:
        self.keep(self._genes, pl.col("id").is_in(resolver.molecules("gene")["id"].implode()), "not in HGNC")
        return []
