"""iRefIndex: protein interactions gathered from many databases, in MITAB 2.6."""

from collections.abc import Iterator

import polars as pl

from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.files import Stream
from moda_loaders.knowledge.source import NOT_HUMAN, Source, SourceSettings, best_gene, pubmed_ids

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
                ends = {"source": _gene(rows, resolver, "A"), "target": _gene(rows, resolver, "B")}
                cited = pubmed_ids(pl.col("pmids").str.extract_all(r"pubmed:\d+").list.join(" "))
                yield self.connect(rows.select(**ends, pubmed=cited), resolver, "INTERACTS_WITH")


def _gene(rows: pl.DataFrame, resolver: Resolver, side: str) -> pl.Series:
    """Entrez comes first, because primary ids are often unreviewed accessions. Of several, none is chosen."""

    def sole(column: str, prefix: str) -> pl.Expr:
        cell = pl.col(column + side)
        return pl.when(cell.str.count_matches(prefix, literal=True) == 1).then(cell.str.extract(f"{prefix}([^|]+)"))

    return best_gene(rows, resolver, sole("alt", _ENTREZ), sole("uid", "uniprotkb:"), sole("alias", "hgnc:"))
