"""DrugCentral: approved drugs, their mechanisms of action, and the affinities that were measured for them."""

import polars as pl

from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.columns import pubmed_ids, resolve_column, split
from moda_loaders.knowledge.source import NOT_HUMAN, Source

_COLUMNS: dict[str, str | int] = {
    "drug": "DRUG_NAME",
    "number": "STRUCT_ID",
    "target_name": "TARGET_NAME",
    "accessions": "ACCESSION",
    "symbols": "GENE",
    "affinity": "ACT_VALUE",
    "affinity_type": "ACT_TYPE",
    "relation": "RELATION",
    "mechanism": "MOA",
    "action": "ACTION_TYPE",
    "affinity_url": "ACT_SOURCE_URL",
    "mechanism_url": "MOA_SOURCE_URL",
    "organism": "ORGANISM",
}
# A plain modulator, or an antibody that binds, may do either.
_LOWERS = r"inhibitor|antagonist|blocker|inverse agonist|negative|degrader"
_RAISES = r"agonist|activator|opener|positive"


class DrugCentral(Source):
    title = "DrugCentral"
    licence = "CC BY-SA 4.0"
    citation = (
        "Avram S et al. DrugCentral 2021 supports drug discovery and repositioning. Nucleic Acids Res 2021. "
        "doi:10.1093/nar/gkaa997"
    )
    expects = "drug.target.interaction.tsv.gz, DrugCentral's table of drugs and their targets"
    addresses = ("https://unmtid-dbs.net/download/DrugCentral/2021_09_01/drug.target.interaction.tsv.gz",)
    release = "2021-09-01"

    def drugs(self, resolver: Resolver) -> pl.DataFrame:
        rows = self.tables("main", _COLUMNS, quoted=True).select(pl.all().str.strip_chars().replace("", None))
        rows = self.keep(rows, pl.col("organism") == "Homo sapiens", NOT_HUMAN)
        rows = self.keep(rows, pl.all_horizontal(pl.col("drug", "number").is_not_null()), "no drug")
        rows = _statements(rows)
        rows = self.keep(rows, pl.col("mechanism") | pl.col("affinity").is_not_null(), "no mechanism or affinity")

        genes = _genes(rows := rows.with_row_index("row"), resolver)
        found = genes.drop_nulls("target").select("row", "target").unique()
        lost = genes.join(found, on="row", how="anti").group_by("row").agg(pl.col("reason").min())
        self.skipped.update(dict(lost["reason"].value_counts().iter_rows()))
        return rows.join(found, on="row")


def _statements(rows: pl.DataFrame) -> pl.DataFrame:
    """What each row says of its drug and target."""
    action = pl.col("action").str.to_lowercase()
    # With < or >, the value is only where an assay's range ended.
    value = pl.col("affinity").cast(pl.Float64, strict=False)
    affinity = pl.when(value.is_finite() & ~pl.col("relation").fill_null("=").str.contains("[<>]")).then(value)
    genes = pl.max_horizontal(split(pl.col(name), "|").list.len() for name in ("accessions", "symbols"))
    papers = (pl.col(name).str.extract(r"pubmed[^/]*/(\d+)") for name in ("affinity_url", "mechanism_url"))
    return rows.with_columns(
        drug_id=pl.format("drugcentral:{}", "number"),
        mechanism=pl.col("mechanism").eq_missing("1"),
        action=action,
        sign=pl.when(action.str.contains(_LOWERS)).then(-1).when(action.str.contains(_RAISES)).then(1),
        affinity=affinity.round(2),
        affinity_type=pl.when(affinity.is_not_null()).then("affinity_type"),
        genes=genes,
        part_of=pl.when(genes > 1).then("target_name"),
        pubmed=pubmed_ids(pl.concat_str(papers, separator=";", ignore_nulls=True)),
    )


def _genes(rows: pl.DataFrame, resolver: Resolver) -> pl.DataFrame:
    """Each `row` with each gene that it names as `target`, or a `reason`.

    A complex's accessions and symbols are sorted apart, so they cannot be paired. Symbols age, and count only in a row
    with an accession that names no gene.
    """

    def resolved(named: pl.DataFrame, column: str) -> pl.DataFrame:
        each = named.select("row", target=pl.col(column).str.split("|")).explode("target")
        return resolve_column(each, "target", resolver, "gene")

    by_accession = resolved(rows, "accessions")
    incomplete = rows.join(by_accession.filter(pl.col("target").is_null()), on="row", how="semi")
    return pl.concat([by_accession, resolved(incomplete, "symbols")])
