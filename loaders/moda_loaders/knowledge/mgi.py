"""MGI: the mouse orthologues of the genes that HGNC names."""

import polars as pl

from moda_loaders.identifiers.orthologues import orthologue_xref
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.source import Catalogue, Source
from moda_loaders.knowledge.streams import Stream

_MOUSE, _HUMAN = "10090", "9606"
_COLUMNS: dict[str, str | int] = {
    "family": "DB Class Key",
    "taxon": "NCBI Taxon ID",
    "symbol": "Symbol",
    "entrez": "EntrezGene ID",
    "mgi": "Mouse MGI ID",
    "hgnc": "HGNC ID",
    "uniprot": "SWISS_PROT IDs",
}


class Mgi(Source):
    title = "Mouse Genome Informatics"
    licence = "CC BY 4.0"
    citation = (
        "Baldarelli RM et al. Mouse Genome Informatics: an integrated knowledgebase system for the laboratory mouse. "
        "Genetics 2024. doi:10.1093/genetics/iyae031"
    )
    expects = "HOM_MouseHumanSequence.rpt, and list hgnc among the sources too"
    addresses = ("https://www.informatics.jax.org/downloads/reports/HOM_MouseHumanSequence.rpt",)

    def part_of(self, stream: Stream) -> str | None:
        return "main" if "Mouse MGI ID" in stream.headings() else None

    def catalogue(self) -> Catalogue:
        rows = self.tables("main", _COLUMNS)
        rows = self.keep(rows, pl.col("taxon").is_in([_MOUSE, _HUMAN]), "neither mouse nor human")
        is_named = pl.col("symbol").str.contains(r"^\S+$") & pl.col("mgi").str.contains(r"^MGI:\d+$")
        rows = self.keep(rows, (pl.col("taxon") == _HUMAN) | is_named, "no symbol or MGI id")
        rows = self.keep(rows, pl.col("taxon").n_unique().over("family") == 2, "no orthologue")
        self._rows = rows.with_columns(id=pl.col("hgnc").str.to_lowercase())
        humans = self._rows.filter(taxon=_HUMAN).select("family", "id", human="symbol")
        pairs = rows.filter(taxon=_MOUSE).join(humans, on="family").unique(["mgi", "human"])
        # Myc and Gapdh have paralogues, but the nomenclature says which gene is MYC's and GAPDH's counterpart.
        is_namesake = pl.col("symbol").str.to_uppercase() == pl.col("human").str.to_uppercase()
        # Counted in the whole file: a second orthologue is one even if the graph lacks it.
        xref = orthologue_xref(
            pl.col("symbol"),
            pl.concat_list("mgi", "entrez", pl.col("uniprot").fill_null("").str.split(",")),
            human_genes=pl.len().over("mgi"),
            mouse_genes=pl.when(is_namesake).then(1).otherwise(pl.len().over("human")),
        )
        genes = pairs.with_columns(xref=xref).drop_nulls("id").group_by("id").agg(xrefs=pl.col("xref").sort())
        return Catalogue(annotations=genes.with_columns(band=pl.lit(None, pl.String)))

    def links(self, resolver: Resolver) -> list[pl.DataFrame]:
        is_known = pl.col("id").is_in(resolver.molecules("gene")["id"].implode()).fill_null(False)
        is_used = pl.when(taxon=_HUMAN).then(is_known).otherwise(is_known.any().over("family"))
        self.keep(self._rows, is_used, "not in HGNC")
        return []
