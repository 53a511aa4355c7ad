"""The store on a Neo4j server."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from neo4j import graph as entities

from moda_graph.stores.address import Address
from moda_graph.stores.neo4j_connection import Connection, Result, State, Transaction, run
from moda_graph.stores.results import graph_rows
from moda_graph.stores.store import Rows, Store, name_taken
from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.run_files import PRIVATE, RunFiles, parse_record
from moda_graph.workspace.workspace import Workspace

if TYPE_CHECKING:
    from moda_loaders.schema import KnowledgeGraph

LABELS = (
    "Moda",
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


class Neo4jStore(Store):
    """Holds all that a colleague with an empty workspace needs, and nothing about single samples."""

    def __init__(self, workspace: Workspace, address: Address, connection: Connection) -> None:
        super().__init__(workspace, address, connection.place)
        self._connection = connection

    def check_can_build(self) -> None:
        def taken(transaction: Transaction, state: State) -> list[str]:
            if state:
                return []
            rows = run(transaction, "labels_with_nodes", labels=list(LABELS)) + run(
                transaction, "labels_with_constraints"
            )
            return sorted({row["label"] for row in rows} & set(LABELS))

        self.workspace.require_own_graph_folder()
        if labels := self._connection.read(taken):
            raise StoreError(
                f"{self.place} already uses the label {', '.join(labels)} for other data, and MODA needs it; use "
                "another database (NEO4J_DATABASE) or server."
            )

    def replace_graph(self, graph: "KnowledgeGraph") -> None:
        from moda_graph.stores.neo4j_load import load_graph

        self.check_can_build()
        load_graph(self._connection, graph)
        self.workspace.save_graph(graph)

    def has_graph(self) -> bool:
        return self._connection.read(lambda _, state: bool(state))

    def manifest(self) -> dict[str, Any]:
        return self._read(lambda _, state: dict(json.loads(state["manifest"])))

    def records(self) -> dict[str, dict[str, Any]]:
        rows = self._connection.read(lambda transaction, _: run(transaction, "run_records"))
        records = [parse_record(row["content"], f"A run in {self.place}") for row in rows]
        return {record["name"]: record for record in sorted(records, key=lambda record: record["name"])}

    def active_run(self) -> str | None:
        return self._connection.read(lambda _, state: state.get("active_run"))

    def read_run(self, name: str) -> RunFiles:
        record = self.require_run(name)
        local = self.workspace.load_run(name) if self._has_local_copy(record) else RunFiles({})
        if local.contents and local.record.get("amended_at") == record.get("amended_at"):
            return local
        rows = self._connection.read(lambda transaction, _: run(transaction, "run_files", name=name))
        # A colleague may have amended the run; its samples are still only here.
        files = local.contents | {row["name"]: row["content"] for row in rows}
        return RunFiles.unpack(files, f"The run '{name}' in {self.place}")

    def write_run(self, run_files: RunFiles, /, *, replace: bool, activate: bool = True) -> None:
        name = run_files.name
        parameters = {
            "published_at": run_files.record["published_at"],
            "files": [
                {"name": file, "content": content} for file, content in run_files.pack().items() if file not in PRIVATE
            ],
        } | {
            table: rows.astype(object).where(rows.notna(), None).to_dict("records")
            for table, rows in graph_rows(run_files).items()
        }

        def write(transaction: Transaction, _: State) -> None:
            if not replace and run(transaction, "run_files", name=name):
                raise name_taken(name, self.place)
            run(transaction, "empty_run", name=name)
            run(transaction, "create_run", name=name, **parameters)
            run(transaction, "activate", name=name if activate else None)

        self.manifest()
        with self.workspace.locked(create=True):
            if not replace:
                self.require_free_name(run_files.record)
            self._write(write)
            # An amendment must not replace another run of this name in the workspace.
            if activate or self._has_local_copy(run_files.record):
                self.workspace.save_run(run_files)

    def use_run(self, name: str) -> None:
        self.require_run(name)
        self._write(lambda transaction, _: run(transaction, "activate", name=name))

    def drop_run(self, name: str) -> None:
        def drop(transaction: Transaction, _: State) -> None:
            run(transaction, "empty_run", name=name)
            run(transaction, "delete_run", name=name)
            run(transaction, "activate", name=None)

        is_also_local = self._has_local_copy(self.require_run(name))
        self._write(drop)
        if is_also_local:
            self.workspace.remove_run(name)

    def query(self, cypher: str, parameters: dict[str, Any]) -> Rows:
        def ask(transaction: Transaction, _: State) -> Rows:
            result = transaction.run(cypher, parameters)
            return Rows(list(result.keys()), [[_plain(value) for value in record] for record in result])

        return self._read(ask)

    def close(self) -> None:
        self._connection.close()

    def _has_local_copy(self, record: dict[str, Any]) -> bool:
        return bool(self.workspace.records().get(record["name"], {}).get("published_at") == record["published_at"])

    def _read(self, work: Callable[[Transaction, State], Result]) -> Result:
        return self._connection.read(lambda transaction, state: work(transaction, self._whole(state)))

    def _write(self, work: Callable[[Transaction, State], Result]) -> Result:
        return self._connection.write(lambda transaction, state: work(transaction, self._whole(state)))

    def _whole(self, state: State) -> State:
        if "loading" in state:
            raise StoreError(
                f"{self.place}: a load of the graph is unfinished; wait for it, or if it was interrupted run "
                "`moda build` again. No run is lost."
            )
        if "manifest" not in state:
            raise self.no_graph()
        return state


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float | bytes):
        return value
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, entities.Path):
        return list(map(_plain, value.nodes))
    if isinstance(value, dict | entities.Entity):
        return {key: _plain(each) for key, each in value.items()}
    return str(value)
