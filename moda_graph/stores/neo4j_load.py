"""Replacing the graph in Neo4j, in place, so that runs and users' own additions stay attached."""

import json
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import polars as pl

from moda_graph.progress import progress
from moda_graph.stores.graph import drug_sources, molecule_sources
from moda_graph.stores.neo4j_connection import Connection, State, Transaction, run
from moda_graph.workspace.errors import StoreError
from moda_loaders.schema import DRUGS, IN_PATHWAY, LABELS_OF_KIND, MOLECULES, PATHWAYS, RELATIONSHIPS, KnowledgeGraph

_NODES_AT_ONCE = 10_000
_DELETED_AT_ONCE = 50_000
_RELATIONSHIPS_AT_ONCE = 20_000
_DRUGS_AT_ONCE = 1000
_AURA_FREE_RELATIONSHIPS = 400_000
_OF_TARGET = [name for name in DRUGS if name not in ("drug_id", "drug", "target")]


def load_graph(connection: Connection, graph: KnowledgeGraph, *, replace: bool) -> None:
    """Load in batches, since one transaction would exhaust the server's heap.

    Until the last batch the database says that a load is unfinished. A later load takes over, and so repairs it.
    """
    token = uuid.uuid4().hex

    def check(state: State) -> None:
        if state.get("loading") != token:
            raise StoreError(f"{connection.place}: another load of the graph has taken over; let it finish.")

    def write(query: str, /, **parameters: Any) -> list[dict[str, Any]]:
        def work(transaction: Transaction, state: State) -> list[dict[str, Any]]:
            check(state)
            return run(transaction, query, **parameters)

        return connection.write(work)

    def add(query: str, columns: Callable[[pl.DataFrame], dict[str, Any]], batch: pl.DataFrame) -> int:
        parameters = columns(batch)
        connection.add(lambda transaction: run(transaction, query, **parameters), check)
        return batch.height

    def require_permission(state: State) -> None:
        theirs = json.loads(state.get("manifest", "{}")).get("fingerprint")
        if not replace and theirs not in (None, graph.manifest["fingerprint"]):
            raise StoreError(
                f"{connection.place} holds another knowledge graph, which others may rely on; give --replace-graph to "
                'replace it, which keeps every run, or --neo4j "" to build in the workspace alone.'
            )

    def begin(transaction: Transaction, state: State) -> tuple[list[str], list[str]]:
        """Claim the load, and give the sources whose relationships earlier loads wrote: of molecules, and of drugs."""
        require_permission(state)
        theirs, ours = json.loads(state.get("manifest", "{}")), graph.manifest
        sources = sorted({*molecule_sources(theirs), *state.get("loading_sources", ()), *molecule_sources(ours)})
        of_drugs = sorted({*drug_sources(theirs), *state.get("loading_drugs", ()), *drug_sources(ours)})
        changes = {"loading": token, "loading_sources": sources, "loading_drugs": of_drugs}
        run(transaction, "set_state", changes=changes)
        return sources, of_drugs

    require_permission(connection.read(lambda _, state: state))
    connection.create_schema("schema")
    if connection.is_aura():
        _require_room(connection, graph.relationships.height + graph.drugs.height)
    sources, of_drugs = connection.write(begin)
    drugs = _drug_rows(graph.drugs)
    write("retire_drugs", ids=drugs["id"].to_list(), sources=of_drugs, own_keys=_OF_TARGET)
    old = pl.DataFrame(write("outgoing")[0], {"id": pl.String, "relationships": pl.Int64})
    with progress("Clearing the old graph", old.height) as advance:
        for _, batch in old.group_by(pl.col("relationships").cum_sum() // _DELETED_AT_ONCE):
            write("delete_relationships", ids=batch["id"].to_list(), sources=sources, own_keys=list(RELATIONSHIPS))
            advance(steps=batch.height)
        write(
            "retire",
            molecules=graph.molecules["id"].to_list(),
            pathways=graph.pathways["id"].to_list(),
            own_keys=[*MOLECULES, *PATHWAYS, "retired"],
            own_labels=["Molecule", "Pathway", *(label for labels in LABELS_OF_KIND.values() for label in labels)],
        )
    public = {name: table for name, table in graph.manifest.get("atlas", {}).items() if table["public"]}
    write("retire_atlas", names=list(public))
    for name, table in public.items():
        write("merge_atlas", name=name, checksum=table["checksum"], content=graph.atlas[name])
    write("merge_pathways", **graph.pathways.to_dict(as_series=False))
    with (
        progress("Loading Neo4j", graph.molecules.height + graph.relationships.height) as advance,
        ThreadPoolExecutor(2) as pool,
    ):
        for query, columns, table, key, size in (
            ("merge_molecules", _molecule_columns, graph.molecules, "kind", _NODES_AT_ONCE),
            ("create_relationships", _relationship_columns, graph.relationships, "type", _RELATIONSHIPS_AT_ONCE),
        ):
            batches = [batch for part in table.partition_by(key) for batch in part.iter_slices(size)]
            for rows in pool.map(partial(add, query, columns), batches):
                advance(steps=rows)
    for batch in drugs.iter_slices(_DRUGS_AT_ONCE):
        write("merge_drugs", drugs=batch.to_dicts())
    if old.height:
        write("restore_annotated", sources=molecule_sources(graph.manifest))
    finished = dict.fromkeys(["loading", "loading_sources", "loading_drugs"])
    write("set_state", changes=finished | {"manifest": json.dumps(graph.manifest)})


def _require_room(connection: Connection, relationships: int) -> None:
    """Aura tells its plan's limit only by refusing a commit. So where the graph would pass that of Aura Free, bare
    relationships pass it first, while the old graph is still whole."""

    def fill(transaction: Transaction, state: State) -> None:
        present = run(transaction, "count_relationships")[0]["relationships"]
        theirs = json.loads(state.get("manifest", "{}"))
        replaced = sum(theirs.get("relationships", {}).values()) + theirs.get("drugs", {}).get("targets", 0)
        if present <= _AURA_FREE_RELATIONSHIPS < max(present - replaced, 0) + relationships:
            run(transaction, "fill_room", count=_AURA_FREE_RELATIONSHIPS + 1 - present)

    connection.write(fill)
    while connection.write(lambda transaction, _: run(transaction, "free_room", count=_DELETED_AT_ONCE))[0]["deleted"]:
        pass


def _drug_rows(drugs: pl.DataFrame) -> pl.DataFrame:
    """A row per drug: `id`, `name`, and its `targets` with the properties of each."""
    targets = pl.struct("target", properties=pl.struct(_OF_TARGET))
    return drugs.group_by(id="drug_id", name="drug", maintain_order=True).agg(targets=targets)


def _null_if_empty(lists: pl.Expr) -> pl.Expr:
    return pl.when(lists.list.len() > 0).then(lists)


def _molecule_columns(batch: pl.DataFrame) -> dict[str, Any]:
    columns = batch.with_columns(_null_if_empty(pl.selectors.list().as_expr()))
    return {"labels": LABELS_OF_KIND[batch["kind"][0]]} | columns.to_dict(as_series=False)


def _relationship_columns(batch: pl.DataFrame) -> dict[str, Any]:
    """A batch with its ends and its lists of sources as positions, which are far cheaper to send and look up."""
    relation, ends = batch["type"][0], [batch["source"], batch["target"]]
    pathways = (ends.pop() if relation == IN_PATHWAY else batch["target"].clear()).unique().sort().to_list()
    molecules = pl.concat(ends).unique().sort().to_list()
    lists = batch.select("sources").unique().with_row_index("position")
    columns = batch.join(lists, on="sources", maintain_order="left").select(
        pl.col("source", "target").cast(pl.Enum(molecules + pathways)).to_physical(),
        "confidence",
        "sign",
        sources="position",
        pubmed=_null_if_empty(pl.col("pubmed")),
    )
    shared = {
        "type": relation,
        "molecules": molecules,
        "pathways": pathways,
        "source_lists": lists["sources"].to_list(),
    }
    return shared | columns.to_dict(as_series=False)
