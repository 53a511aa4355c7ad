"""Replacing the graph in Neo4j, in place, so that runs and users' own additions stay attached."""

import json
import uuid
from typing import Any

import polars as pl

from moda_graph.progress import progress
from moda_graph.stores.neo4j_connection import Connection, State, Transaction, run
from moda_graph.workspace.errors import StoreError
from moda_loaders.schema import IN_PATHWAY, LABELS_OF_KIND, MOLECULES, PATHWAYS, RELATIONSHIPS, KnowledgeGraph

_NODES_AT_ONCE = 10_000
_RELATIONSHIPS_AT_ONCE = 50_000


def load_graph(connection: Connection, graph: KnowledgeGraph) -> None:
    """Load in batches, since one transaction would exhaust the server's heap.

    Until the last batch the database says that a load is unfinished. A later load takes over, and so repairs it.
    """
    token = uuid.uuid4().hex

    def write(query: str, /, **parameters: Any) -> list[dict[str, Any]]:
        def work(transaction: Transaction, state: State) -> list[dict[str, Any]]:
            if state.get("loading") != token:
                raise StoreError(f"{connection.place}: another load of the graph has taken over; let it finish.")
            return run(transaction, query, **parameters)

        return connection.write(work)

    def begin(transaction: Transaction, state: State) -> list[str]:
        """Claim the load, and give the sources whose relationships earlier loads wrote."""
        earlier = {*json.loads(state.get("manifest", "{}")).get("sources", ()), *state.get("loading_sources", ())}
        sources = sorted({*earlier, *graph.manifest["sources"]})
        run(transaction, "set_state", changes={"loading": token, "loading_sources": sources})
        return sources

    connection.create_schema("schema")
    sources = connection.write(begin)
    old = pl.DataFrame(write("outgoing")[0], {"id": pl.String, "relationships": pl.Int64})
    with progress("Clearing the old graph", old.height) as advance:
        for _, batch in old.group_by(pl.col("relationships").cum_sum() // _RELATIONSHIPS_AT_ONCE):
            write("delete_relationships", ids=batch["id"].to_list(), sources=sources, own_keys=list(RELATIONSHIPS))
            advance(steps=batch.height)
        write(
            "retire",
            molecules=graph.molecules["id"].to_list(),
            pathways=graph.pathways["id"].to_list(),
            own_keys=[*MOLECULES, *PATHWAYS, "retired"],
        )
    with progress("Loading Neo4j", graph.molecules.height + graph.relationships.height) as advance:
        write("merge_pathways", **graph.pathways.to_dict(as_series=False))
        for (kind,), molecules in graph.molecules.group_by("kind", maintain_order=True):
            for batch in molecules.iter_slices(_NODES_AT_ONCE):
                write("merge_molecules", labels=LABELS_OF_KIND[kind], **batch.to_dict(as_series=False))
                advance(steps=batch.height)
        for (relation,), relationships in graph.relationships.group_by("type", maintain_order=True):
            for batch in relationships.iter_slices(_RELATIONSHIPS_AT_ONCE):
                write("create_relationships", type=relation, **_as_columns(batch, relation))
                advance(steps=batch.height)
    if old.height:
        write("restore_annotated", sources=list(graph.manifest["sources"]))
    write("set_state", changes={"loading": None, "loading_sources": None, "manifest": json.dumps(graph.manifest)})


def _as_columns(batch: pl.DataFrame, relation: str) -> dict[str, list[Any]]:
    """A batch with its ends and its lists of sources as positions, which are far cheaper to send and look up."""
    ends = [batch["source"], batch["target"]]
    pathways = (ends.pop() if relation == IN_PATHWAY else batch["target"].clear()).unique().sort().to_list()
    molecules = pl.concat(ends).unique().sort().to_list()
    nodes = pl.Enum(molecules + pathways)
    lists = batch.select("sources").unique().with_row_index("position")
    columns = batch.join(lists, on="sources", maintain_order="left").select(
        pl.col("source", "target").cast(nodes).to_physical(), "confidence", "sign", "pubmed", sources="position"
    )
    return {"molecules": molecules, "pathways": pathways, "source_lists": lists["sources"].to_list()} | columns.to_dict(
        as_series=False
    )
