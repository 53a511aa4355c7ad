"""A database with its two jobs, and the address from which another process can open it."""

import os
import sys
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from moda_graph.results.record import RunRecord
from moda_graph.stores.graph import GraphStore, Rows
from moda_graph.stores.runs import RunStore
from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.run_files import RunFiles
from moda_graph.workspace.workspace import Workspace

if TYPE_CHECKING:
    from moda_graph.stores.neo4j_runs import Neo4jRuns


@dataclass(frozen=True)
class Store:
    """The knowledge `graph` and the `runs`. Its own methods are the reads that an analysis needs."""

    address: Address
    graph: GraphStore
    runs: RunStore

    @property
    def workspace(self) -> Workspace:
        return self.graph.workspace

    def has_graph(self) -> bool:
        return self.graph.exists()

    def manifest(self) -> dict[str, Any]:
        return self.graph.manifest()

    def read(self, name: str, **parameters: Any) -> Rows:
        return self.graph.read(name, **parameters)

    def records(self) -> dict[str, RunRecord]:
        return self.runs.records()

    def read_run(self, name: str, only: Collection[str] = ()) -> RunFiles:
        return self.runs.read(name, only)

    def close(self) -> None:
        self.graph.close()


@dataclass(frozen=True)
class Address:
    """A workspace with its embedded database, or with the Neo4j server at `uri`."""

    workspace: Path
    uri: str | None = None
    password: str | None = field(default=None, repr=False)

    def without_password(self) -> Self:
        return replace(self, password=None)

    def open(self) -> Store:
        """Each driver is imported only if it is the one in use."""
        if self.uri:
            runs = self.open_neo4j()
            return Store(self, runs.graph, runs)
        _load_ladybug()
        from moda_graph.stores.embedded_graph import EmbeddedGraph
        from moda_graph.stores.embedded_runs import EmbeddedRuns

        graph = EmbeddedGraph(Workspace(self.workspace))
        return Store(self, graph, EmbeddedRuns(graph))

    def open_neo4j(self) -> Neo4jRuns:
        """The server's runs, and through them its `graph`, for what only Neo4j can do."""
        from moda_graph.stores.local_server import LocalServer
        from moda_graph.stores.neo4j_connection import Connection
        from moda_graph.stores.neo4j_graph import Neo4jGraph
        from moda_graph.stores.neo4j_runs import Neo4jRuns

        workspace, uri = Workspace(self.workspace), str(self.uri)
        username, database = os.environ.get("NEO4J_USERNAME") or "neo4j", os.environ.get("NEO4J_DATABASE") or None
        password = self.password or os.environ.get("NEO4J_PASSWORD")
        password = password or LocalServer(workspace.server_home).password_for(uri)
        return Neo4jRuns(Neo4jGraph(workspace, Connection(uri, username, password, database)))


def _load_ladybug() -> None:
    """Left to itself, LadybugDB hides why its library did not load, and fails later for another reason."""
    try:
        import_module("ladybug._lbug")
    except (ImportError, OSError) as error:
        raise StoreError(
            f"The embedded database, LadybugDB, cannot be loaded ({error}); run `{sys.executable} -m pip install "
            '--force-reinstall "ladybug>=0.18.3,<0.19"`, or use a Neo4j server with --neo4j URI.'
        ) from error
