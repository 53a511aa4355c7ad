"""Copying a graph and runs into a new file of the embedded database."""

from collections import defaultdict
from collections.abc import Iterable

import ladybug
import polars as pl

from moda_graph.stores import run_rows
from moda_graph.stores.graph_form import graph_forms
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.schema import DRUG_LABEL, HAS_TARGET, KnowledgeGraph


def add_graph(connection: ladybug.Connection, graph: KnowledgeGraph) -> None:
    _copy(connection, "Molecule", graph.molecules.with_columns(retired=False))
    _copy(connection, "Pathway", graph.pathways)
    for (relation,), rows in graph.relationships.group_by("type"):
        _copy(connection, relation, rows.drop("type"))
    drugs = graph.drugs.select(id="drug_id", name="drug").unique(maintain_order=True)
    _copy(connection, DRUG_LABEL, drugs.with_columns(retired=False))
    _copy(connection, HAS_TARGET, graph.drugs.drop("drug"))


def add_runs(connection: ladybug.Connection, runs: Iterable[RunFiles]) -> None:
    """Each table is copied once for all the runs, since a copy costs much the same whatever its size."""
    molecules, pathways = _ids(connection, "Molecule"), _ids(connection, "Pathway")
    parts = defaultdict(list)
    for run in runs:
        for table, rows in (_lost_nodes(run, molecules, pathways) | _results(run)).items():
            parts[table].append(rows)
    for table, each in parts.items():
        rows = pl.concat(each)
        _copy(connection, table, rows.unique("id") if table in ("Molecule", "Pathway") else rows)


def _lost_nodes(run: RunFiles, molecules: pl.DataFrame, pathways: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Those that the run needs, and that a rebuilt graph lacks."""
    lost = run_rows.molecule_ids(run).to_frame("id").join(molecules, on="id", how="anti")["id"].to_list()
    nodes = {"Pathway": run_rows.pathways(run).join(pathways, on="id", how="anti").with_columns(overview=False)}
    named = run_rows.molecules(run, lost).with_columns(degree=pl.lit(0, pl.Int64), retired=True)
    return nodes | {"Molecule": named}


def _results(run: RunFiles) -> dict[str, pl.DataFrame]:
    """By table, nodes first, with the columns in the order of the schema."""
    name = pl.lit(run.name).alias("run")
    key = pl.format("{}:{}", name, "community").alias("key")
    communities = run_rows.communities(run).select(key, pl.all())
    tables = {
        "Run": pl.DataFrame({"name": [run.name], "published_at": [run.record.published_at]}),
        "Community": communities.drop("members"),
        "FOUND_IN": communities.select("key", name),
        "MEMBER_OF": communities.select("members", "key").explode("members"),
        "ENRICHED_IN": run_rows.enrichment(run).select(key, "pathway", *run_rows.ENRICHMENT_PROPERTIES),
        "INVOLVES": run_rows.involved(run).select(name, pl.all()),
        "CONTROLS": run_rows.knockouts(run).with_columns(name),
    }
    for form in graph_forms():
        ends = (pl.col("id"), key) if form.target == "Community" else (name, pl.col("id"))
        tables[form.type] = run_rows.relationships(run, form).select(*ends, *form.properties)
    return tables


def _ids(connection: ladybug.Connection, label: str) -> pl.DataFrame:
    result = connection.execute(f"MATCH (n:{label}) RETURN n.id AS id")
    assert isinstance(result, ladybug.QueryResult)
    with result:
        return result.get_as_pl().cast(pl.String)


def _copy(connection: ladybug.Connection, table: str, rows: pl.DataFrame) -> None:
    # Molecules lack the active run's properties, so their columns are named.
    columns = f"({', '.join(rows.columns)})" if table == "Molecule" else ""
    if rows.height:
        connection.execute(f"COPY `{table}`{columns} FROM $rows", {"rows": rows.rechunk().to_arrow()})
