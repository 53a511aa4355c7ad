"""The store on a Neo4j server."""

import json
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Any

import neo4j
from neo4j import graph as entities

from moda_graph.results.catalogue import is_private
from moda_graph.results.record import RunRecord
from moda_graph.stores.address import Address
from moda_graph.stores.neo4j_connection import Connection, Result, State, Transaction, run
from moda_graph.stores.read_only import require_neo4j_question
from moda_graph.stores.results import graph_rows
from moda_graph.stores.store import Rows, Store, listed, name_taken
from moda_graph.workspace import follow_ups
from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.loading import is_wanted, loaded
from moda_graph.workspace.run_files import RunFiles, parse_record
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
_PLAIN = {type(None), bool, str, int, float, bytes}


class Neo4jStore(Store):
    """Holds all that a colleague with an empty workspace needs, and nothing about single samples."""

    def __init__(self, workspace: Workspace, address: Address, connection: Connection) -> None:
        super().__init__(workspace, address, connection.place)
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

    def replace_graph(self, graph: "KnowledgeGraph", *, even_if_shared: bool = False) -> None:
        self.load_graph(graph, replace=even_if_shared)
        self.workspace.save_graph(graph)

    def load_graph(self, graph: "KnowledgeGraph", *, replace: bool) -> None:
        """Load the graph into the server alone. Another one there is replaced only if asked."""
        from moda_graph.stores.neo4j_load import load_graph

        self._require_free_labels()
        load_graph(self.connection, graph, replace=replace)

    def has_graph(self) -> bool:
        return self.connection.read(lambda _, state: bool(state))

    def fingerprint(self) -> tuple[str | None, bool]:
        """That of the last graph whose load finished, and whether no other has begun since."""
        state = self.connection.read(lambda _, state: state)
        return json.loads(state.get("manifest", "{}")).get("fingerprint"), "loading" not in state

    def manifest(self) -> dict[str, Any]:
        return self._read(lambda _, state: dict(json.loads(state["manifest"])))

    def records(self) -> dict[str, RunRecord]:
        return self.connection.read(lambda transaction, _: self.records_in(transaction, None))

    def active_run(self) -> str | None:
        return self.connection.read(lambda _, state: state.get("active_run"))

    def read_run(self, name: str, only: Collection[str] = ()) -> RunFiles:
        record = self.require_run(name)
        with self.workspace.locked():
            local = self.workspace.load_run(name, only=only) if self.workspace.has_copy(record) else None
        if local and local.record.version == record.version:
            return local
        stored = self.connection.read(lambda transaction, _: self._run_in(transaction, name, only))
        if stored is None:
            raise StoreError(f"The run '{name}' was dropped from {self.place} while it was read; see `moda runs`.")
        if local and stored.record.published_at == local.record.published_at:
            # One copy or both have follow-ups that the other lacks. The samples are still only here.
            stored.contents.update({file: local.contents[file] for file in local.contents if is_private(file)})
            if not (only or stored.record.descends_from(local.record)):
                follow_ups.merge(stored, local)
                versions = {*local.record.earlier_versions, *stored.record.earlier_versions}
                stored.record.earlier_versions = sorted({*versions, local.record.version})
        return stored

    def write_run(self, files: RunFiles, /, *, replace: bool) -> None:
        self.manifest()
        with self.workspace.locked(to_write=True):
            if not replace:
                self.require_free_name(files)
            # So a full disk stops it before the server has it, and the server's refusal before the workspace has.
            self.workspace.save_run(files, once_written=lambda: self.send_run(files, replace=replace))

    def send_run(self, files: RunFiles, *, replace: bool) -> None:
        """Add a run to the server alone, and make it active."""
        parameters, author = _parameters(files), self.workspace.known_author()

        def write(transaction: Transaction, _: State) -> None:
            if not replace and run(transaction, "run_records", name=files.name):
                raise name_taken(files.name, self.place)
            self._require_replaceable(transaction, files, author)
            for query in ("empty_run", "merge_run", "create_results", "activate"):
                run(transaction, query, **parameters)

        self.transact(write)

    def require_replaceable(self, files: RunFiles) -> None:
        author = self.workspace.known_author()
        self.connection.read(lambda transaction, _: self._require_replaceable(transaction, files, author))

    def _require_replaceable(self, transaction: Transaction, files: RunFiles, author: str | None) -> None:
        if work := self._others_work(transaction, files.name, files, author):
            raise StoreError(
                f"Replacing the run '{files.name}' in {self.place} would erase what others may have added: "
                f"{listed(work)}. Give yours another name, or first delete that run with `moda --neo4j URI drop "
                "--force`."
            )

    def _others_work(
        self, transaction: Transaction, name: str, replacement: RunFiles | None, author: str | None
    ) -> list[object]:
        """What would go with a run: follow-ups that were not made in this workspace, and notes made in Cypher."""
        if (stored := self._run_in(transaction, name)) is None:
            return []
        work: list[object] = [each for each in follow_ups.lost_with(stored, replacement) if not each.is_by(author)]
        # A replacement takes over the run's own node, and the notes on it.
        if count := run(transaction, "run_notes", name=name, with_run=replacement is None)[0]["notes"]:
            work.append(f"notes on {count:,} of its nodes and relationships")
        return work

    def _run_in(self, transaction: Transaction, name: str, only: Collection[str] = ()) -> RunFiles | None:
        if (record := self.records_in(transaction, name).get(name)) is None:
            return None
        wanted = [file for file in record.files if is_wanted(file, record, only)]
        return loaded(
            record, {row["name"]: row["content"] for row in run(transaction, "run_files", name=name, files=wanted)}
        )

    def update_run(self, files: RunFiles, /) -> bool:
        # An amendment must not replace another run of this name in the workspace.
        if (is_sent := self.send_follow_ups(files)) and self.workspace.has_copy(files.record):
            self.workspace.save_run(files)
        return is_sent

    def send_follow_ups(self, files: RunFiles) -> bool:
        """Bring the server's copy of a run up to date, if it is an earlier version of this one. Its scores and
        communities stay as they are, with whatever users have attached to them."""
        parameters = _parameters(files)

        def write(transaction: Transaction, _: State) -> bool:
            stored = self.records_in(transaction, files.name).get(files.name)
            if is_earlier := stored is not None and stored.version in files.record.earlier_versions:
                run(transaction, "merge_run", **parameters)
            return is_earlier

        return self.transact(write)

    def use_run(self, name: str) -> None:
        self.require_run(name)
        self.transact(lambda transaction, _: run(transaction, "activate", name=name))

    def drop_run(self, name: str, *, force: bool) -> None:
        def drop(transaction: Transaction, _: State) -> None:
            if not force and (work := self._others_work(transaction, name, None, author)):
                raise StoreError(
                    f"Dropping the run '{name}' in {self.place} would erase what others may have added: "
                    f"{listed(work)}. To delete that too, use `moda drop` with --force."
                )
            run(transaction, "empty_run", name=name)
            run(transaction, "delete_run", name=name)
            run(transaction, "activate", name=None)

        author = self.workspace.known_author()
        if is_also_local := self.workspace.has_copy(self.require_run(name)):
            self.workspace.require_writable()
        self.transact(drop)
        if is_also_local:
            self.workspace.remove_run(name)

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

    def prepare_for_bloom(self) -> None:
        """Index what Bloom searches, and give the active run's molecules every property that it styles."""
        self.connection.create_schema("search_indexes")
        self.transact(lambda transaction, _: run(transaction, "activate", name=None))
        self.connection.read(lambda transaction, _: run(transaction, "await_indexes"))

    def transact(self, work: Callable[[Transaction, State], Result]) -> Result:
        """Write in one transaction, to a graph that is whole."""
        return self.connection.write(lambda transaction, state: work(transaction, self._whole(state)))

    def close(self) -> None:
        self.connection.close()

    def records_in(self, transaction: Transaction, name: str | None) -> dict[str, RunRecord]:
        """As `records`, within a transaction, and of one run or all."""
        rows = run(transaction, "run_records", name=name)
        records = [parse_record(row["content"], f"A run in {self.place}") for row in rows]
        return {record.name: record for record in sorted(records, key=lambda record: record.name)}

    def _read(self, work: Callable[[Transaction, State], Result]) -> Result:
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


def _parameters(files: RunFiles) -> dict[str, Any]:
    """A run as the queries that write it take it."""
    tables = {
        table: rows.astype(object).where(rows.notna(), None).to_dict("records")
        for table, rows in graph_rows(files).items()
    }
    shared = [{"name": file, "content": content} for file, content in files.pack().items() if not is_private(file)]
    return {"name": files.name, "published_at": files.record.published_at, "files": shared} | tables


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
