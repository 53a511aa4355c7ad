"""STRING: scored associations between proteins, functional or physical."""

import re
from collections.abc import Iterator

import polars as pl
from pydantic import Field

from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.columns import resolve_column
from moda_loaders.knowledge.source import Source, SourceSettings
from moda_loaders.knowledge.streams import FormatError, Stream

_RELEASE = "12.0"
# The kinds of alias that name one gene, best first. Most others are shared between genes.
_ALIASES = (
    "ensembl_hgnc_hgnc_id",
    "ensembl_hgnc_entrez_id",
    "ensembl_hgnc_entrez_gene_id",
    "ensembl_gene",
    "ensembl_hgnc_symbol",
)


class StringSettings(SourceSettings):
    min_score: int = Field(700, ge=0, le=1000)


class String(Source):
    title = "STRING"
    licence = "CC BY 4.0"
    citation = (
        "Szklarczyk D et al. The STRING database in 2023: protein-protein association networks and functional "
        "enrichment analyses for any sequenced genome of interest. Nucleic Acids Res 2023. doi:10.1093/nar/gkac1000"
    )
    expects = "9606.protein.links (plain, detailed or physical), together with protein.info or protein.aliases"
    Options = StringSettings
    settings: StringSettings
    addresses = tuple(
        f"https://stringdb-downloads.org/download/protein.{kind}.v{_RELEASE}/9606.protein.{kind}.v{_RELEASE}.txt.gz"
        for kind in ("links", "info", "aliases")
    )

    def part_of(self, stream: Stream) -> str | None:
        protein = re.search(r"^(\d+)\.\S+[ \t]", stream.head, re.MULTILINE)
        if protein and protein[1] != "9606":
            raise FormatError(f"it is for taxon {protein[1]}, not for humans (9606)")
        if stream.first_line.startswith("protein1 protein2"):
            return "links"
        return None if protein is None else "info" if "preferred_name" in stream.headings() else "aliases"

    def links(self, resolver: Resolver) -> Iterator[pl.DataFrame]:
        genes, versions, strong = self._genes(resolver), set(), []
        # Until the end a protein is only its row among the genes, which keeps millions of links small.
        as_row = pl.col("source", "target").cast(pl.Enum(genes["protein"]), strict=False).to_physical()
        for stream in self.streams("links"):
            if genes.is_empty():
                raise FormatError("no info or aliases file says which gene each of its proteins is")
            versions.update(re.findall(r"\.v(\d+\.\d+)", stream.name))
            columns: dict[str, str | int] = {"source": "protein1", "target": "protein2", "score": "combined_score"}
            for batch in stream.batches(columns, separator=" ", integers=["score"]):
                rows = self.keep(self.count(batch), pl.col("score") >= self.settings.min_score, "below min_score")
                strong.append(rows.with_columns(as_row))
        if not any(map(len, strong)):
            raise FormatError("it has no usable rows of links")
        rows = self.keep(pl.concat(strong), pl.all_horizontal(pl.all().is_not_null()), "protein with no gene")
        yield self.settle(
            rows.select(
                source=genes["gene"].gather(rows["source"]),
                target=genes["gene"].gather(rows["target"]),
                confidence=(pl.col("score") / 1000).round(3),
            ),
            "INTERACTS_WITH",
        )
        self.version = self.version or ", ".join(sorted(versions))

    def _genes(self, resolver: Resolver) -> pl.DataFrame:
        """Each protein's gene, by the best kind of name that points to exactly one."""
        names = [
            self.tables("info", {"protein": 0, "gene": "preferred_name"}).with_columns(
                rank=pl.lit(len(_ALIASES), pl.Int64)
            )
        ]
        rank = pl.col("kind").str.to_lowercase().replace_strict(_ALIASES, range(len(_ALIASES)), default=None)
        for stream in self.streams("aliases"):
            for batch in stream.batches(
                {"protein": 0, "gene": 1, "kind": 2}, header=not stream.head.startswith("9606.")
            ):
                rows = self.count(batch).select("protein", "gene", rank=rank)
                names.append(self.keep(rows, pl.col("rank").is_not_null(), "alias that does not identify a gene"))
        resolved = resolve_column(pl.concat(names), "gene", resolver, "gene")
        resolved = self.keep(resolved, pl.col("gene").is_not_null(), "protein with no gene")
        unanimous = resolved.filter(pl.col("gene").n_unique().over("protein", "rank") == 1)
        return unanimous.sort("rank").unique("protein", keep="first")
