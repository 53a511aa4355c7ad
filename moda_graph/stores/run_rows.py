"""The rows of a run that go into the graph, alike for both stores."""

from collections.abc import Collection, Sequence

import polars as pl
import pyarrow as pa

from moda_graph.results import catalogue
from moda_graph.results.declaration import Type
from moda_graph.stores.graph_form import GraphForm, graph_forms
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.schema import family_of_id

ENRICHMENT_PROPERTIES = ["overlap", "expected", "p_value", "q_value"]
DESCRIPTION = ["contrast", "direction", "name", "grade", "family"]  # of a community; format 1 wrote none of it
_COMMUNITY_PROPERTIES = ["rank", "score", "size", "q_value", "disease_related", *DESCRIPTION]
_NAMES = ["id", "symbol", "name", "kind"]
_ARROW_TYPES: dict[Type, pa.DataType] = {
    "text": pa.string(),
    "integer": pa.int64(),
    "number": pa.float64(),
    "flag": pa.bool_(),
    "texts": pa.list_(pa.string()),
    "integers": pa.list_(pa.int64()),
}


def relationships(run: RunFiles, form: GraphForm) -> pl.DataFrame:
    """A declared table's rows: the columns that name its nodes, and then the properties."""
    rows = _columns(run, form.table, [*form.ends, *form.properties]).drop_nulls("id")
    if form.target == "Community":
        return rows.join(_columns(run, "communities", ["community"]), on="community", how="semi")
    return rows


def communities(run: RunFiles) -> pl.DataFrame:
    return _columns(run, "communities", ["community", *_COMMUNITY_PROPERTIES, "members"])


def enrichment(run: RunFiles) -> pl.DataFrame:
    return _columns(run, "enrichment", ["community", "pathway", "name", "source", "category", *ENRICHMENT_PROPERTIES])


def involved(run: RunFiles) -> pl.DataFrame:
    """The pathways of the disease-related communities."""
    related = _columns(run, "communities", ["community", "disease_related"]).filter("disease_related")
    per_pathway = enrichment(run).join(related, on="community", how="semi").group_by("pathway")
    return per_pathway.agg(pl.col("q_value").min(), communities=pl.len().cast(pl.Int64)).sort("pathway")


def knockouts(run: RunFiles) -> pl.DataFrame:
    columns = ["gene_id", "metabolite_id", "screen", "group", "loss"]
    return _columns(run, "knockouts", columns).drop_nulls(["gene_id", "metabolite_id"])


def molecule_ids(run: RunFiles) -> pl.Series:
    """Every molecule that these rows point to."""
    ids = [_columns(run, form.table, ["id"])["id"] for form in graph_forms("Molecule", "Community")]
    ids += knockouts(run).select("gene_id", "metabolite_id").get_columns()
    return pl.concat(ids).drop_nulls().unique()


def molecules(run: RunFiles, ids: Collection[str]) -> pl.DataFrame:
    """What the run calls these molecules, for a graph that has lost them."""
    if not ids:
        return pl.DataFrame(schema=dict.fromkeys(_NAMES, pl.String))
    named = [_columns(run, form.table, _NAMES) for form in graph_forms("Molecule", "Community")]
    screens = _columns(run, "knockouts", ["gene_id", "gene", "metabolite_id", "metabolite_symbol", "metabolite"])
    named.append(screens.select(id="gene_id", symbol="gene", name="gene"))
    named.append(screens.select(id="metabolite_id", symbol="metabolite_symbol", name="metabolite"))
    known = pl.concat(named, how="diagonal").filter(pl.col("id").is_in(list(ids)))
    return (
        known.group_by("id")
        .agg(pl.all().drop_nulls().first())
        .with_columns(
            symbol=pl.coalesce("symbol", "id"),
            name=pl.coalesce("name", "symbol", "id"),
            kind=pl.coalesce("kind", pl.col("id").map_elements(family_of_id, pl.String).replace("gene", "protein")),
        )
    )


def pathways(run: RunFiles) -> pl.DataFrame:
    """Every pathway or set that these rows point to, as the run describes it, for a graph that lacks it."""
    described = [enrichment(run).select(pl.col("pathway").alias("id"), "name", "source", "category")]
    described += [_columns(run, form.table, described[0].columns) for form in graph_forms("Pathway")]
    return pl.concat(described).unique("id", keep="first", maintain_order=True)


def _columns(run: RunFiles, name: str, columns: Sequence[str]) -> pl.DataFrame:
    return pl.DataFrame(_arrow_columns(run, name, columns))


def _arrow_columns(run: RunFiles, name: str, columns: Sequence[str]) -> pa.Table:
    """With their declared types, even those that are empty or that the run lacks."""
    declared, table = catalogue.table(name), run.optional_table(name)
    if declared.graph and declared.graph.only:
        table = declared.graph.only(table)
    marks = declared.graph.marks if declared.graph else {}
    arrays = {}
    for column in columns:
        dtype = _ARROW_TYPES[declared.columns[column].type if column in declared.columns else "text"]
        if column in marks:
            arrays[column] = pa.array(table.index.isin(marks[column](table).index if len(table) else []))
        elif column in table:
            arrays[column] = pa.array(table[column], dtype, from_pandas=True)
        else:
            arrays[column] = pa.nulls(len(table), dtype)
    return pa.table(arrays)
