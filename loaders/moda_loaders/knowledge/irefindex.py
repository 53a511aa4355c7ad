"""iRefIndex: protein interactions gathered from many databases, in MITAB 2.6."""

from collections.abc import Iterator

import polars as pl

from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.columns import resolve_gene
from moda_loaders.knowledge.source import NOT_HUMAN, Source, SourceSettings
from moda_loaders.knowledge.streams import Stream

_COLUMNS: dict[str, str | int] = {
    name: name
    for name in (
        "uidA",
        "uidB",
        "altA",
        "altB",
        "aliasA",
        "aliasB",
        "pmids",
        "taxa",
        "taxb",
        "sourcedb",
        "Negative",
        "edgetype",
    )
}
_ENTREZ = "entrezgene/locuslink:"


class IrefindexSettings(SourceSettings):
    predictions: bool = True  # OPHID's, from interactions in other species


class Irefindex(Source):
    title = "iRefIndex"
    licence = "Each row keeps its database's terms; some are non-commercial"
    citation = (
        "Razick S, Magklaras G, Donaldson IM. iRefIndex: a consolidated protein interaction database with provenance."
        " BMC Bioinformatics 2008. doi:10.1186/1471-2105-9-405"
    )
    expects = "the human MITAB 2.6 file, 9606.mitab.DATE.txt"
    addresses = (
        "https://storage.googleapis.com/irefindex-data/archive/release_20.0/psi_mitab/MITAB2.6/9606.mitab.08-28-2023.txt.zip",
    )
    Options = IrefindexSettings
    settings: IrefindexSettings
    release = "20.0"

    def part_of(self, stream: Stream) -> str | None:
        return "main" if stream.headings()[0] == "uidA" else None

    def links(self, resolver: Resolver) -> Iterator[pl.DataFrame]:
        for stream in self.streams():
            for batch in stream.batches(_COLUMNS):
                # In a row of type C, the first partner is a complex and not a protein.
                rows = self.keep(self.count(batch), pl.col("edgetype") == "X", "not a binary interaction")
                rows = self.keep(
                    rows, pl.all_horizontal(pl.col("taxa", "taxb").str.contains(r"^taxid:9606\b")), NOT_HUMAN
                )
                rows = self.keep(rows, pl.col("Negative").ne_missing("true"), "negative result")
                if not self.settings.predictions:
                    rows = self.keep(rows, ~pl.col("sourcedb").fill_null("").str.contains("(?i)ophid"), "predicted")
                for end, side in (("source", "A"), ("target", "B")):
                    # Entrez comes first, because primary ids are often unreviewed accessions.
                    identifiers = (
                        _sole("alt" + side, _ENTREZ),
                        _sole("uid" + side, "uniprotkb:"),
                        _sole("alias" + side, "hgnc:"),
                    )
                    rows = resolve_gene(rows, end, resolver, *identifiers)
                cited = (
                    pl.col("pmids")
                    .str.split("|")
                    .list.eval(pl.element().str.strip_prefix("pubmed:").cast(pl.Int64, strict=False))
                )
                yield self.settle(
                    rows.select("source", "target", "reason", pubmed=cited.list.filter(pl.element() > 0)),
                    "INTERACTS_WITH",
                )


def _sole(column: str, namespace: str) -> pl.Expr:
    """The cell's value in this namespace. Of several, none is chosen."""
    parts = pl.col(column).str.splitn(namespace, 3).struct
    return pl.when(parts[2].is_null()).then(parts[1].str.splitn("|", 2).struct[0])
