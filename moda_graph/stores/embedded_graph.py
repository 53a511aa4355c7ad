"""The default database: LadybugDB, in the workspace, with no server."""

import re
from decimal import Decimal
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import ladybug

from moda_graph.stores.embedded_index import Index, open_database
from moda_graph.stores.graph import READ_ONLY, GraphStore, Rows
from moda_graph.stores.read_only import require_embedded_question
from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.run_files import RunFiles
from moda_graph.workspace.workspace import Workspace

if TYPE_CHECKING:
    from moda_loaders.schema import KnowledgeGraph

_INDEX = ".index"


class EmbeddedGraph(GraphStore):
    """Answers from an index that is rebuilt whenever it is missing, stale or damaged.

    For a read-only workspace it is then rebuilt in the temporary folder, and lasts until the store is closed.
    """

    cypher_folder = "embedded"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, f"The workspace {workspace.path}")
        self._open: tuple[Path, ladybug.Database, ladybug.Connection] | None = None
        self._scratch: TemporaryDirectory[str] | None = None

    def check_can_build(self) -> None:
        self.workspace.require_writable()
        self.workspace.require_own_graph_folder()

    def replace(self, graph: KnowledgeGraph, *, even_if_shared: bool = False) -> None:
        with self.workspace.locked(to_write=True):
            self.workspace.save_graph(graph)
            self.update_index()

    def exists(self) -> bool:
        return self.workspace.manifest() is not None

    def manifest(self) -> dict[str, Any]:
        if (manifest := self.workspace.manifest()) is None:
            raise self.no_graph()
        return manifest

    def query(self, cypher: str, parameters: dict[str, Any]) -> Rows:
        require_embedded_question(cypher)
        return self._execute(cypher, parameters)

    def ask(self, cypher: str, parameters: dict[str, Any]) -> Rows:
        require_embedded_question(cypher)
        # LadybugDB may crash the process when the join that it uses for cycles carries a relationship's lists.
        if _reads_relationship_lists(cypher):
            (plan,), *_ = self._execute(f"EXPLAIN LOGICAL {cypher}", parameters).values
            if "INTERSECT" in plan:
                raise StoreError(
                    "The embedded database cannot read a whole relationship, or its sources or pubmed, from a pattern "
                    "that forms a cycle; close the cycle in a second MATCH, after a WITH, or use Neo4j."
                )
        return self._execute(cypher, parameters)

    def write(self, cypher: str, parameters: dict[str, Any]) -> Rows:
        raise StoreError(
            "The embedded database is rebuilt from the workspace, so a write to it would be lost; use Neo4j "
            "(`moda neo4j start`, `moda neo4j push`), or add an edge list to graph.toml."
        )

    def update_index(self, in_memory: RunFiles | None = None) -> Path:
        """Make the index whole and current, and give its file. A run that is `in_memory` need not be read again."""
        self._close_database()
        with self.workspace.locked():
            index = Index(self.workspace, self.manifest(), self.workspace.path / _INDEX, in_memory)
            if not self.workspace.is_writable(_INDEX):
                if index.is_current():
                    return index.path
                self._scratch = self._scratch or TemporaryDirectory(prefix="moda-index-")
                index = Index(self.workspace, self.manifest(), Path(self._scratch.name), in_memory)
            if not index.is_current():
                index.build()
            return index.path

    def free_memory(self) -> None:
        self._close_database()

    def close(self) -> None:
        self._close_database()
        if self._scratch:
            self._scratch.cleanup()
            self._scratch = None

    def _execute(self, cypher: str, parameters: dict[str, Any]) -> Rows:
        connection = self._connection()
        try:
            result = connection.execute(cypher, parameters)
            assert isinstance(result, ladybug.QueryResult)
            with result:
                columns, types, rows = result.get_column_names(), result.get_column_data_types(), result.get_all()
        except RuntimeError as error:
            raise StoreError(READ_ONLY if "read-only" in str(error) else f"The query failed: {error}") from error
        convert = [bool(re.search("NODE|REL|INT128|DECIMAL", each)) for each in types]
        return Rows(
            columns, [[_plain(cell) if odd else cell for cell, odd in zip(row, convert, strict=True)] for row in rows]
        )

    def _close_database(self) -> None:
        if self._open:
            _, database, connection = self._open
            self._open = None
            connection.close()
            database.close()

    def _connection(self) -> ladybug.Connection:
        with self.workspace.locked():
            index = Index(self.workspace, self.manifest(), self.workspace.path / _INDEX)
            if self._open is None or self._open[0].name != index.path.name:
                path = self.update_index()
                database = open_database(path, self.manifest(), read_only=True)
                self._open = path, database, ladybug.Connection(database)
            return self._open[2]


def _reads_relationship_lists(cypher: str) -> bool:
    """Whether a query that is to be run names those lists, or a relationship as a whole."""
    if re.match(r"\s*(EXPLAIN|PROFILE)\b", cypher, re.IGNORECASE):
        return False
    wholes = (rf"(?<![\[.])(?<!type\()\b{name}\b(?!\.)" for name in re.findall(r"-\[(\w+)", cypher))
    return any(re.search(pattern, cypher) for pattern in (r"\.(sources|pubmed)\b", r"RETURN\s+\*", *wholes))


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral() else float(value)
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, dict):
        if "_NODES" in value:
            return _plain(value["_NODES"])
        return {key: _plain(each) for key, each in value.items() if not key.startswith("_") and each is not None}
    return value
