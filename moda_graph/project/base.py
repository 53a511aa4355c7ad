"""What every part of `Project` shares: the workspace, and the database that its graph and runs are in."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from moda_graph.pipeline.publishing import publish
from moda_graph.run import Run
from moda_graph.stores.local_server import LocalServer
from moda_graph.stores.store import Address, Store
from moda_graph.workspace.run_files import RunFiles
from moda_graph.workspace.workspace import Workspace

if TYPE_CHECKING:
    from moda_graph.pipeline.study import Study


class ProjectBase:
    """The workspace and its database."""

    def __init__(
        self, workspace: Path | str | None = None, *, neo4j: str | None = None, password: str | None = None
    ) -> None:
        self._workspace = Workspace(
            Path(workspace or os.environ.get("MODA_WORKSPACE") or "moda-workspace").expanduser()
        )
        self._downloads = self._workspace.path / "sources"
        self._uri = os.environ.get("NEO4J_URI") if neo4j is None else neo4j
        self._password = password

    @property
    def path(self) -> Path:
        """The workspace folder, as an absolute path.

        Examples:
            >>> project.path / "runs"
        """
        return self._workspace.path

    @property
    def server(self) -> LocalServer:
        """The workspace's own Neo4j server, to start, stop or ask for its status.

        Asking for this attribute starts nothing.

        Examples:
            >>> project.server.status().running
        """
        return LocalServer(self._workspace.server_home)

    @cached_property
    def store(self) -> Store:
        """The connection to the database, which the other methods use. Its own methods are not part of the API."""
        return Address(self.path, self._uri, self._password).open()

    def close(self) -> None:
        """Let go of the database. The project opens it again if you go on using it.

        A `with` block calls this as it ends. A Neo4j server keeps running.

        Examples:
            >>> project.close()
        """
        if "store" in vars(self):
            self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Project({str(self.path)!r}, {'Neo4j' if self._uri else 'embedded'})"

    def _publish(self, files: RunFiles, replace: bool, study: Study | None = None) -> Run:
        publish(self.store, files, replace=replace)
        return Run(files, self.store, study)
