"""The knowledge graph on a Neo4j server."""

import hashlib
import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import neo4j
from neo4j import graph as entities

from moda_graph.stores.graph import GraphStore, Rows
from moda_graph.stores.neo4j_connection import Connection, State, Transaction, run
from moda_graph.stores.read_only import require_neo4j_question
from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.workspace import Workspace

if TYPE_CHECKING:
    from moda_loaders.schema import KnowledgeGraph

LABELS = (
    "Moda",
    "ModaAtlas",
    "ModaDrug",
    "Molecule",
    "Gene",
    "Protein",
    "Enzyme",
    "Metabolite",
    "MiRNA",
    "Hub",
    "Pathway",
    "Run",
    "RunFile",
    "Community",
)
_PLAIN = {type(None), bool, str, int, float, bytes}


class Neo4jGraph(GraphStore):
    """Others share it, so it is replaced only when asked, and is not read while a load is unfinished."""

    cypher_folder = "neo4j"

    def __init__(self, workspace: Workspace, connection: Connection) -> None:
        super().__init__(workspace, connection.place)
        self.connection = connection

    def check_can_build(self) -> None:
        self.workspace.require_writable()
        self.workspace.require_own_graph_folder()
        self._require_free_labels()

    def _require_free_labels(self) -> None:
        def taken(transaction: Transaction, state: State) -> list[str]:
            if state:
                return []
            rows = run(transaction, "labels_with_nodes", labels=list(LABELS)) + run(
                transaction, "labels_with_constraints"
            )
            return sorted({row["label"] for row in rows} & set(LABELS))

        if labels := self.connection.read(taken):
            raise StoreError(
                f"{self.place} already uses the label {', '.join(labels)} for other data, and MODA needs it; use "
                "another database (NEO4J_DATABASE) or server."
            )

    def replace(self, graph: KnowledgeGraph, *, even_if_shared: bool = False) -> None:
        self.load(graph, replace=even_if_shared)
        self.workspace.save_graph(graph)

    def load(self, graph: KnowledgeGraph, *, replace: bool) -> None:
        """Load the graph into the server alone. Another one there is replaced only if asked."""
        from moda_graph.stores.neo4j_load import load_graph

        self._require_free_labels()
        load_graph(self.connection, graph, replace=replace)

    def exists(self) -> bool:
        return self.connection.read(lambda _, state: bool(state))

    def fingerprint(self) -> tuple[str | None, bool]:
        """That of the last graph whose load finished, and whether no other has begun since."""
        state = self.connection.read(lambda _, state: state)
        return json.loads(state.get("manifest", "{}")).get("fingerprint"), "loading" not in state

    def manifest(self) -> dict[str, Any]:
        return self._read(lambda _, state: dict(json.loads(state["manifest"])))

    def query(self, cypher: str, parameters: dict[str, Any]) -> Rows:
        return self._read(lambda transaction, _: _rows(transaction.run(cypher, parameters)))

    def ask(self, cypher: str, parameters: dict[str, Any]) -> Rows:
        require_neo4j_question(cypher)
        return self.query(cypher, parameters)

    def write(self, cypher: str, parameters: dict[str, Any]) -> Rows:
        self.manifest()
        # Sent once and on its own: it may not be safe to repeat, or may change the schema.
        with self.connection.session() as session:
            result = session.run(cypher, parameters)
            rows, counters = _rows(result), vars(result.consume().counters)
        changes = [[name.replace("_", " "), count] for name, count in counters.items() if not name.startswith("_")]
        return rows if rows.columns else Rows(["change", "count"], changes)

    def transact[Result](self, work: Callable[[Transaction, State], Result]) -> Result:
        """Write in one transaction, to a graph that is whole."""
        return self.connection.write(lambda transaction, state: work(transaction, self._whole(state)))

    def close(self) -> None:
        self.connection.close()

    def _public_atlas_content(self, name: str, entry: dict[str, Any]) -> bytes:
        # Reading must not create a workspace.
        keeps = self.workspace.path.is_dir()
        download = self.workspace.memory.cache(_download_atlas, ignore=["graph"]) if keeps else _download_atlas
        content: bytes = download(self, name, entry["checksum"])
        return content

    def _read[Result](self, work: Callable[[Transaction, State], Result]) -> Result:
        return self.connection.read(lambda transaction, state: work(transaction, self._whole(state)))

    def _whole(self, state: State) -> State:
        if "loading" in state:
            raise StoreError(
                f"{self.place}: a load of the graph is unfinished; wait for it, or if it was interrupted run "
                "`moda build` or `moda neo4j push` again. No run is lost."
            )
        if "manifest" not in state:
            raise self.no_graph()
        return state


def _download_atlas(graph: Neo4jGraph, name: str, checksum: str) -> bytes:
    rows = graph.connection.read(lambda transaction, _: run(transaction, "atlas_content", checksum=checksum))
    content = rows[0]["content"] if rows else None
    if not isinstance(content, bytes) or hashlib.sha256(content).hexdigest() != checksum:
        raise StoreError(
            f"{graph.place}: the atlas table '{name}' was removed or changed; run `moda build` again where the graph "
            "was built."
        )
    return content


def _rows(result: neo4j.Result) -> Rows:
    return Rows(list(result.keys()), [[_plain(value) for value in record] for record in result])


def _plain(value: Any) -> Any:
    if type(value) in _PLAIN:
        return value
    if isinstance(value, list):
        # Collected columns are long, and need no copy.
        return value if _PLAIN.issuperset(map(type, value)) else list(map(_plain, value))
    if isinstance(value, entities.Path):
        return list(map(_plain, value.nodes))
    if isinstance(value, dict | entities.Entity):
        return {key: _plain(each) for key, each in value.items()}
    return str(value)
