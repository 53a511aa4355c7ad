"""HGNC: every human gene, with its names and identifiers, from the complete set or a custom download."""

from collections.abc import Iterator

import polars as pl

from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.identifiers.spelling import enzyme_curie, gene_curie
from moda_loaders.knowledge.columns import NO_IDENTIFIER, chromosome_band, curies, split
from moda_loaders.knowledge.sets import as_memberships, sets_of
from moda_loaders.knowledge.source import Catalogue, Source
from moda_loaders.knowledge.streams import Stream
from moda_loaders.schema import GENE_FAMILY, IN_PATHWAY

_SITE = "https://storage.googleapis.com/public-download-files/hgnc/tsv/tsv"
# Headings in the complete set, then in a custom download.
_HEADINGS = {
    "id": ("hgnc_id", "HGNC ID"),
    "symbol": ("symbol", "Approved symbol"),
    "name": ("name", "Approved name"),
    "status": ("status", "Status"),
    "locus": ("locus_type", "Locus type", "locus_group", "Locus group"),
    "other_names": ("prev_symbol", "Previous symbols"),
    "synonyms": ("alias_symbol", "Alias symbols"),
    "entrez": ("entrez_id", "NCBI Gene ID(supplied by NCBI)", "NCBI Gene ID"),
    "ensembl": ("ensembl_gene_id", "Ensembl gene ID", "Ensembl ID(supplied by Ensembl)"),
    "uniprot": ("uniprot_ids", "UniProt ID(supplied by UniProt)"),
    "enzymes": ("enzyme_id", "Enzyme IDs"),
    "band": ("location", "Chromosome"),
    "group_ids": ("gene_group_id", "Gene group ID"),
    "groups": ("gene_group", "Gene group name"),
}
_REQUIRED = ("id", "symbol", "locus")
_CODING = ("gene with protein product", "protein-coding gene", "immunoglobulin gene", "T cell receptor gene")


class Hgnc(Source):
    title = "HGNC"
    licence = "CC0 1.0"
    citation = (
        "Seal RL et al. Genenames.org: the HGNC resources in 2023. Nucleic Acids Res 2023. doi:10.1093/nar/gkac888"
    )
    expects = "hgnc_complete_set.txt, or a custom download with the HGNC id, approved symbol and locus type"
    addresses = (f"{_SITE}/hgnc_complete_set.txt", f"{_SITE}/withdrawn.txt")
    optional = ("withdrawn.txt",)

    def part_of(self, stream: Stream) -> str | None:
        headings = stream.headings()
        if "WITHDRAWN_SYMBOL" in headings:
            return "withdrawn"
        return "main" if set(headings) & set(_HEADINGS["id"]) else None

    def catalogue(self) -> Catalogue:
        found = [self.count(_read(stream)) for stream in self.streams()]
        if not found:
            return Catalogue()
        rows = pl.concat(found).with_columns(id=gene_curie(pl.col("id")))
        rows = self.keep(rows, pl.col("id").is_not_null() & pl.col("symbol").is_not_null(), NO_IDENTIFIER)
        approved = pl.col("status").fill_null("Approved") == "Approved"
        genes = rows.filter(approved).unique("id", keep="first", maintain_order=True)
        merged = self._merged(rows.filter(~approved).select("id", "symbol", successors="name"))
        genes = genes.join(merged, on="id", how="left", maintain_order="left")

        enzymes = curies(_values("enzymes"), enzyme_curie(pl.element()))
        self._activities = genes.select(source="id", target=enzymes).explode("target").drop_nulls()
        self._families = as_memberships(_groups(genes), self.key)
        identifiers = pl.concat_list(map(_values, ("entrez", "ensembl", "uniprot")))
        molecules = genes.select(
            "id",
            "symbol",
            name=pl.coalesce("name", "symbol"),
            kind=pl.when(pl.col("locus").is_in(_CODING)).then(pl.lit("protein")).otherwise(pl.lit("gene")),
            band=chromosome_band(pl.col("band")),
            other_names=pl.concat_list(_values("other_names"), pl.col("merged_symbols").fill_null([])),
            synonyms=_values("synonyms"),
            xrefs=pl.concat_list(curies(identifiers, gene_curie(pl.element())), pl.col("merged_ids").fill_null([])),
        )
        return Catalogue(molecules=molecules, enzymes=self._activities.select(id="target", human=True))

    def links(self, resolver: Resolver) -> Iterator[pl.DataFrame]:
        if self.rows_read:
            yield self._activities.with_columns(type=pl.lit("HAS_ACTIVITY"))
            self.sets = sets_of(self._families, GENE_FAMILY)
            yield self._families.filter(pl.col("reason").is_null()).with_columns(type=pl.lit(IN_PATHWAY))

    def _merged(self, withdrawn: pl.DataFrame) -> pl.DataFrame:
        """Per gene, the withdrawn entries that now point to it."""
        listed = self.tables("withdrawn", {"id": "HGNC_ID", "symbol": "WITHDRAWN_SYMBOL", "successors": 3}, quoted=True)
        rows = pl.concat([withdrawn, listed.with_columns(id=gene_curie(pl.col("id")))])
        rows = rows.with_columns(successors=pl.col("successors").str.extract_all(r"HGNC:\d+").list.unique())
        rows = self.keep(rows, pl.col("successors").list.len() > 0, "withdrawn")
        return (
            rows.explode("successors")
            .group_by(pl.col("successors").str.to_lowercase())
            .agg(merged_symbols="symbol", merged_ids="id")
            .rename({"successors": "id"})
        )


def _read(stream: Stream) -> pl.DataFrame:
    present = stream.headings()
    columns: dict[str, str | int] = {}
    for name, headings in _HEADINGS.items():
        if found := [heading for heading in headings if heading in present] or (headings if name in _REQUIRED else []):
            columns[name] = found[0]
    # The complete set quotes cells with several values; a custom download leaves stray quotes in names.
    rows = stream.table(columns).select(pl.all().str.replace(r'^"(.*)"$', "${1}").replace("", None))
    return rows.select(pl.col(name) if name in columns else pl.lit(None, pl.String).alias(name) for name in _HEADINGS)


def _groups(genes: pl.DataFrame) -> pl.DataFrame:
    """A row for each gene and group. A group goes by its name where the file gives no id for it."""
    names, ids = split(pl.col("groups"), "|"), split(pl.col("group_ids"), "|")
    keys = pl.when(ids.list.len() == names.list.len()).then(ids).otherwise(names)
    return genes.select(source="id", set=keys, name=names).explode("set", "name").drop_nulls()


def _values(column: str) -> pl.Expr:
    return split(pl.col(column).str.replace_all(", ", "|"), "|")
