"""Where a store is, in a form that another process can open."""

import os
import sys
from dataclasses import dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Self

from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.workspace import Workspace

if TYPE_CHECKING:
    from moda_graph.stores.neo4j import Neo4jStore
    from moda_graph.stores.store import Store


@dataclass(frozen=True)
class Address:
    """A workspace with its embedded database, or with the Neo4j server at `uri`."""

    workspace: Path
    uri: str | None = None
    password: str | None = field(default=None, repr=False)

    def without_password(self) -> Self:
        return replace(self, password=None)

    def open(self) -> "Store":
        """Each driver is imported only if it is the one in use."""
        if self.uri:
            return self.open_neo4j()
        _load_ladybug()
        from moda_graph.stores.embedded import EmbeddedStore

        return EmbeddedStore(Workspace(self.workspace), self)

    def open_neo4j(self) -> "Neo4jStore":
        from moda_graph.stores.local_server import LocalServer
        from moda_graph.stores.neo4j import Neo4jStore
        from moda_graph.stores.neo4j_connection import Connection

        workspace, uri = Workspace(self.workspace), str(self.uri)
        username, database = os.environ.get("NEO4J_USERNAME") or "neo4j", os.environ.get("NEO4J_DATABASE") or None
        password = self.password or os.environ.get("NEO4J_PASSWORD")
        password = password or LocalServer(workspace.server_home).password_for(uri)
        return Neo4jStore(workspace, self, Connection(uri, username, password, database))


def _load_ladybug() -> None:
    """Left to itself, LadybugDB hides why its library did not load, and fails later for another reason."""
    try:
        import_module("ladybug._lbug")
    except (ImportError, OSError) as error:
        raise StoreError(
            f"The embedded database, LadybugDB, cannot be loaded ({error}); run `{sys.executable} -m pip install "
            '--force-reinstall "ladybug>=0.18.3,<0.19"`, or use a Neo4j server with --neo4j URI.'
        ) from error
