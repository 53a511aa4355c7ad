"""Centralities and communities that Neo4j's Graph Data Science library computes in the server."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd
from neo4j import Bookmarks

import moda_cypher
from moda_graph.progress import progress
from moda_graph.stores.graph import molecule_sources
from moda_graph.stores.neo4j_connection import State, Transaction, run
from moda_graph.stores.neo4j_runs import Neo4jRuns
from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.errors import InputError, require_extra, suggest

# Each one's name in the client, and its settings. One thread makes the communities repeatable.
ALGORITHMS: dict[str, tuple[str, dict[str, Any]]] = {
    "degree": ("degree_centrality", {}),
    "pagerank": ("page_rank", {"max_iterations": 200, "tolerance": 1e-9}),
    "eigenvector": ("eigenvector_centrality", {"max_iterations": 500, "tolerance": 1e-9}),
    "betweenness": ("betweenness_centrality", {"sampling_size": 1024, "sampling_seed": 0}),
    "leiden": ("leiden", {"random_seed": 0, "concurrency": 1, "consecutive_ids": True}),
    "louvain": ("louvain", {"concurrency": 1, "consecutive_ids": True}),
}
_USUAL = ("degree", "pagerank", "leiden")
_WHOLE = ("degree", "leiden", "louvain")
_PREFIX = "gds_"


def compute(store: Neo4jRuns, algorithms: Sequence[str], files: RunFiles | None) -> pd.DataFrame:
    """Project the knowledge graph or a run's network, and write the results back in one transaction."""
    algorithms = list(dict.fromkeys(each.lower() for each in algorithms or _USUAL))
    if unknown := [each for each in algorithms if each not in ALGORITHMS]:
        raise InputError(f"MODA runs no algorithm '{unknown[0]}'; {suggest(unknown[0], ALGORITHMS)}")
    manifest = store.graph.manifest()
    projection = {"graph": f"moda-{uuid.uuid4().hex}", "properties": [_PREFIX + each for each in algorithms]}

    def write_back(transaction: Transaction, state: State) -> list[dict[str, Any]]:
        stored = store.records_in(transaction, files.name).get(files.name) if files else None
        if files and (stored is None or stored.published_at != files.record.published_at):
            raise StoreError(f"The run '{files.name}' was replaced or dropped meanwhile; try again.")
        if not files and manifest["fingerprint"] not in state["manifest"]:
            raise StoreError(f"The graph in {store.place} was replaced meanwhile; try again.")
        run(transaction, "gds/write_run" if files else "gds/write_graph", name=files and files.name, **projection)
        if files:
            store.activate(transaction, None)
        return run(transaction, "gds/results", **projection)

    with _client(store) as gds, progress("Projecting the graph", len(algorithms)) as advance:
        query, parameters = _network(files) if files else ("project_graph", {"sources": molecule_sources(manifest)})
        graph, _ = gds.graph.project.cypher(moda_cypher.load(f"gds/{query}"), graph=projection["graph"], **parameters)
        with graph:
            for name in algorithms:
                advance(f"Computing {name}")
                method, settings = ALGORITHMS[name]
                getattr(gds, method).mutate(graph, mutate_property=_PREFIX + name, **settings)
            rows = store.graph.transact(write_back)
    table = pd.DataFrame({row["property"].removeprefix(_PREFIX): pd.Series(row["value"], row["id"]) for row in rows})
    table = table[algorithms].astype({name: int for name in algorithms if name in _WHOLE})
    named = pd.DataFrame(store.graph.read("describe", ids=list(table.index)).collected())[
        ["id", "symbol", "name", "kind"]
    ]
    first = algorithms[0]
    return named.join(table, on="id").sort_values(
        [first, "id"], ascending=[first in ("leiden", "louvain"), True], ignore_index=True
    )


def _network(files: RunFiles) -> tuple[str, dict[str, Any]]:
    source, target = files.arrays("tensors")["edges"].T.tolist()
    return "project_run", {"ids": list(files.table("network")["id"]), "source": source, "target": target}


@contextmanager
def _client(store: Neo4jRuns) -> Iterator[Any]:
    if not store.connection.read(lambda transaction, _: run(transaction, "gds/installed"))[0]["installed"]:
        raise StoreError(
            f"{store.place} lacks the Graph Data Science plugin; install it there, or use the server of "
            "`moda neo4j start` or of docker/compose.yaml, which have it."
        )
    require_extra("gds", "Graph Data Science", "graphdatascience")
    from graphdatascience import GraphDataScience

    with store.connection.driver() as driver:
        yield GraphDataScience(
            driver,
            database=store.connection.database,
            arrow=False,
            bookmarks=Bookmarks.from_raw_values(driver.execute_query_bookmark_manager.get_bookmarks()),
            show_progress=False,
        )
