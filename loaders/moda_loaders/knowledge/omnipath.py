"""OmniPath: signalling, transcriptional and miRNA interactions, and enzyme-substrate pairs."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.identifiers.spelling import is_rodent_symbol
from moda_loaders.knowledge.columns import pubmed_ids, resolve_column, resolve_gene
from moda_loaders.knowledge.source import NOT_HUMAN, Download, Source
from moda_loaders.knowledge.streams import Stream

_SITE = "https://omnipathdb.org"
_QUERY = "organisms=9606&genesymbols=yes&license=academic&fields=sources,references"
_DATASETS = "omnipath,collectri,mirnatarget,tf_mirna"
_FLAGS = ("is_directed", "is_stimulation", "is_inhibition", "consensus_stimulation", "consensus_inhibition")
_OPTIONAL = (
    *_FLAGS,
    "type",
    "sources",
    "extra_attrs",
    "references",
    "dorothea_level",
    "ncbi_tax_id",
    "ncbi_tax_id_source",
    "ncbi_tax_id_target",
)
_ENDS = {"source": "enzyme", "target": "substrate"}


class Omnipath(Source):
    title = "OmniPath"
    licence = "Each row keeps its resource's terms; some are for academic use only"
    citation = (
        "Türei D, Korcsmáros T, Saez-Rodriguez J. OmniPath: guidelines and gateway for literature-curated signaling "
        "pathway resources. Nat Methods 2016. doi:10.1038/nmeth.4077"
    )
    expects = "the web service's interactions or enzsub table, for organism 9606"
    addresses = (
        f"{_SITE}/interactions?datasets={_DATASETS}&{_QUERY},type,extra_attrs",
        f"{_SITE}/enzsub?{_QUERY}",
        # Unasked, the service sends directed rows alone.
        f"{_SITE}/interactions?datasets=omnipath&directed=no&{_QUERY},type",
    )
    optional = ("enzsub.tsv", "undirected.tsv")

    @classmethod
    def downloads(cls, folder: Path) -> Iterator[Download]:
        for name, address in zip(("interactions.tsv", *cls.optional), cls.addresses, strict=True):
            yield Download(name, address, optional=name in cls.optional)

    def part_of(self, stream: Stream) -> str | None:
        headings = set(stream.headings(_separator(stream)))
        return "main" if headings >= set(_ENDS) or headings >= set(_ENDS.values()) else None

    def links(self, resolver: Resolver) -> Iterator[pl.DataFrame]:
        for stream in self.streams():
            for batch in _batches(stream):
                taxa = pl.col("^ncbi_tax_id.*$").fill_null("9606") == "9606"
                rodent = pl.any_horizontal(is_rodent_symbol(pl.col("source_symbol", "target_symbol")).fill_null(False))
                # Without taxon columns, only the symbols' letter case shows another species.
                untold = pl.all_horizontal(pl.col("^ncbi_tax_id.*$").is_null())
                rows = self.keep(self.count(batch), pl.all_horizontal(taxa) & ~(untold & rodent), NOT_HUMAN)
                rows = rows.with_columns(pl.col(_FLAGS).str.to_lowercase().is_in(["1", "true"]).fill_null(False))
                rows = rows.with_columns(
                    type=_relation(),
                    sign=_sign(),
                    sign_assumed=_may_be_default(),
                    pubmed=pubmed_ids(pl.col("references")),
                )
                rows = self.keep(rows, pl.col("type").is_not_null(), "a kind of interaction that the graph lacks")
                rows = rows.with_row_index("row")
                for end in _ENDS:
                    rows = _resolve(rows, end, resolver)
                yield self.settle(rows)


def _separator(stream: Stream) -> str:
    """The service sends tabs; R users save commas."""
    return "\t" if "\t" in stream.first_line else ","


def _batches(stream: Stream) -> Iterator[pl.DataFrame]:
    separator = _separator(stream)
    headings = stream.headings(separator)
    is_enzyme_table = "enzyme" in headings
    wanted = {name: name for name in _OPTIONAL}
    for end, other in _ENDS.items():
        heading = other if is_enzyme_table else end
        wanted |= {end: heading, f"{end}_symbol": f"{heading}_genesymbol"}
    present: dict[str, str | int] = {name: heading for name, heading in wanted.items() if heading in headings}
    for batch in stream.batches(present, separator=separator, quoted=True):
        rows = batch.select(pl.all().replace(["None", "NA", ""], None))
        rows = rows.with_columns(pl.lit(None, pl.String).alias(name) for name in wanted if name not in present)
        yield rows.with_columns(is_directed=pl.lit("1")) if is_enzyme_table else rows


def _is_mirna(end: str) -> pl.Expr:
    return pl.col(end).str.contains(r"^MI(MAT)?\d{7}$").fill_null(False)


def _relation() -> pl.Expr:
    guessed = pl.when(pl.col("dorothea_level").is_not_null() | _is_mirna("target")).then(pl.lit("transcriptional"))
    kind = pl.coalesce("type", guessed, pl.lit("post_translational"))
    signalling = pl.when("is_directed").then(pl.lit("SIGNALS_TO")).otherwise(pl.lit("INTERACTS_WITH"))
    return (
        pl.when(_is_mirna("source"))
        .then(pl.when(~_is_mirna("target")).then(pl.lit("TARGETS")))
        .when(kind.is_in(["transcriptional", "mirna_transcriptional"]))
        .then(pl.lit("REGULATES"))
        # A bare number is a small molecule's PubChem id, which must not be taken for a gene's.
        .when((kind == "post_translational") & ~pl.any_horizontal(pl.col("source", "target").str.contains(r"^\d+$")))
        .then(signalling)
    )


def _sign() -> pl.Expr:
    """Where resources report both signs, their consensus decides; with none, the sign is disputed."""
    up, down, agreed_up, agreed_down = (pl.col(flag).cast(pl.Int64) for flag in _FLAGS[1:])
    # CollecTRI writes activation where it knows no sign.
    up = up * ~pl.col("extra_attrs").str.contains("default activation").fill_null(False)
    return pl.when(up + down == 2).then(agreed_up - agreed_down).when(up + down == 1).then(up - down)


def _may_be_default() -> pl.Expr:
    """Without `extra_attrs`, a table does not say which of CollecTRI's activations are known."""
    untold = pl.col("extra_attrs").is_null() & pl.col("sources").str.contains("CollecTRI")
    return (untold & pl.col("is_stimulation") & ~pl.col("is_inhibition")).fill_null(False)


def _resolve(rows: pl.DataFrame, end: str, resolver: Resolver) -> pl.DataFrame:
    """Resolve one end. A complex is split by its id, since its label may list the members in another order."""
    mirnas = resolve_column(rows.filter(_is_mirna(end)), end, resolver, "mirna")
    symbol = pl.when(~pl.col(end).str.starts_with("COMPLEX:")).then(f"{end}_symbol")
    proteins = rows.filter(~_is_mirna(end)).with_columns(
        pl.col(end).str.strip_prefix("COMPLEX:").str.replace("-PRO_", "-").str.split("_"), symbol
    )
    proteins = proteins.explode(end)
    return pl.concat([mirnas, resolve_gene(proteins, end, resolver, pl.col(end), pl.col(f"{end}_symbol"))])
