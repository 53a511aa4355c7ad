"""Where a store is, in a form that another process can open."""

import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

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
