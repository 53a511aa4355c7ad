"""The runs on a Neo4j server."""

from collections.abc import Collection

from moda_graph.results.catalogue import is_private
from moda_graph.results.record import RunRecord
from moda_graph.stores import neo4j_files, neo4j_writes
from moda_graph.stores.graph_form import GraphForm, graph_files, graph_forms
from moda_graph.stores.neo4j_connection import State, Transaction, run
from moda_graph.stores.neo4j_graph import Neo4jGraph
from moda_graph.stores.runs import RunStore, listed, name_taken
from moda_graph.workspace import follow_ups
from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.loading import is_wanted, loaded
from moda_graph.workspace.run_files import RunFiles, parse_record


class Neo4jRuns(RunStore):
    """Holds all that a colleague with an empty workspace needs, and nothing about single samples."""

    def __init__(self, graph: Neo4jGraph) -> None:
        super().__init__(graph.workspace, graph.place)
        self.graph, self.connection = graph, graph.connection

    def records(self) -> dict[str, RunRecord]:
        return self.connection.read(lambda transaction, _: self.records_in(transaction, None))

    def active(self) -> str | None:
        return self.connection.read(lambda _, state: state.get("active_run"))

    def read(self, name: str, only: Collection[str] = ()) -> RunFiles:
        record = self.require(name)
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

    def write(self, files: RunFiles, /, *, replace: bool) -> None:
        self.graph.manifest()
        with self.workspace.locked(to_write=True):
            if not replace:
                self.require_free_name(files)
            # So a full disk stops it before the server has it, and the server's refusal before the workspace has.
            self.workspace.save_run(files, once_written=lambda: self.send(files, replace=replace))

    def send(self, files: RunFiles, *, replace: bool) -> None:
        """Add a run to the server alone, and make it active."""
        author = self.workspace.known_author()

        def write(transaction: Transaction, _: State) -> None:
            if not replace and run(transaction, "run_records", name=files.name):
                raise name_taken(files.name, self.place)
            self._require_replaceable(transaction, files, author)
            neo4j_writes.remove_results(transaction, files.name, kept=neo4j_files.shared(files))
            neo4j_writes.add_run(transaction, files)
            self.activate(transaction, files.name)

        self.graph.transact(write)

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
        record = self.records_in(transaction, name).get(name)
        stored = self._run_in(transaction, name, follow_ups.follow_up_files(record)) if record else None
        if stored is None:
            return []
        work: list[object] = [each for each in follow_ups.lost_with(stored, replacement) if not each.is_by(author)]
        # A replacement takes over the run's own node, and the notes on it.
        declared = {form.type: list(form.properties) for form in graph_forms()}
        own = {"declared": declared, "to_communities": [form.type for form in graph_forms("Community")]}
        notes = run(transaction, "run_notes", name=name, with_run=replacement is None, **own)
        if count := notes[0]["notes"]:
            work.append(f"notes on {count:,} of its nodes and relationships")
        return work

    def _run_in(self, transaction: Transaction, name: str, only: Collection[str] = ()) -> RunFiles | None:
        if (record := self.records_in(transaction, name).get(name)) is None:
            return None
        wanted = [file for file in record.files if is_wanted(file, record, only)]
        return loaded(record, neo4j_files.from_nodes(run(transaction, "run_files", name=name, files=wanted)))

    def update(self, files: RunFiles, /) -> bool:
        # An amendment must not replace another run of this name in the workspace.
        if (is_sent := self.send_follow_ups(files)) and self.workspace.has_copy(files.record):
            self.workspace.save_run(files)
        return is_sent

    def send_follow_ups(self, files: RunFiles) -> bool:
        """Bring the server's copy of a run up to date, if it is an earlier version of this one. Its scores and
        communities stay as they are, with whatever users have attached to them."""

        def write(transaction: Transaction, _: State) -> bool:
            stored = self.records_in(transaction, files.name).get(files.name)
            if is_earlier := stored is not None and stored.version in files.record.earlier_versions:
                neo4j_writes.merge_run(transaction, files)
            return is_earlier

        return self.graph.transact(write)

    def use(self, name: str) -> None:
        self.require(name)
        self.graph.transact(lambda transaction, _: self.activate(transaction, name))

    def drop(self, name: str, *, force: bool) -> None:
        def drop(transaction: Transaction, _: State) -> None:
            if not force and (work := self._others_work(transaction, name, None, author)):
                raise StoreError(
                    f"Dropping the run '{name}' in {self.place} would erase what others may have added: "
                    f"{listed(work)}. To delete that too, use `moda drop` with --force."
                )
            neo4j_writes.remove_results(transaction, name)
            run(transaction, "delete_run", name=name)
            self.activate(transaction, None)

        author = self.workspace.known_author()
        if is_also_local := self.workspace.has_copy(self.require(name)):
            self.workspace.require_writable()
        self.graph.transact(drop)
        if is_also_local:
            self.workspace.remove_run(name)

    def activate(self, transaction: Transaction, name: str | None) -> None:
        """Put a run's results on the molecules: the named one's, or those of the run that was active last."""
        (chosen,) = run(transaction, "choose_active", name=name)
        if chosen["name"] is not None:
            self._complete(transaction, chosen["name"])
        run(transaction, "activate", name=chosen["name"])

    def complete(self, name: str) -> bool:
        """Add to the graph what an earlier release left out of a run. Gives whether there was anything."""

        def write(transaction: Transaction, state: State) -> None:
            self._complete(transaction, name)
            if state.get("active_run") == name:
                self.activate(transaction, None)

        if is_incomplete := bool(self.connection.read(lambda transaction, _: _missing_forms(transaction, name))):
            self.graph.transact(write)
        return is_incomplete

    def _complete(self, transaction: Transaction, name: str) -> None:
        if (forms := _missing_forms(transaction, name)) and (files := self._run_in(transaction, name, graph_files())):
            neo4j_writes.complete_run(transaction, files, forms)

    def prepare_for_bloom(self) -> None:
        """Index what Bloom searches, and give the active run's molecules every property that it styles."""
        self.connection.create_schema("search_indexes")
        self.graph.transact(lambda transaction, _: self.activate(transaction, None))
        self.connection.read(lambda transaction, _: run(transaction, "await_indexes"))

    def records_in(self, transaction: Transaction, name: str | None) -> dict[str, RunRecord]:
        """As `records`, within a transaction, and of one run or all."""
        records = []
        for row in run(transaction, "run_records", name=name):
            record = parse_record(row["content"], f"A run in {self.place}")
            # The list in run.json is a workspace's, which lacks follow-ups that went to the server alone.
            record.files = sorted({*record.files, *row["files"]})
            records.append(record)
        return {record.name: record for record in sorted(records, key=lambda record: record.name)}


def _missing_forms(transaction: Transaction, name: str) -> list[GraphForm]:
    rows = run(transaction, "run_tables", name=name)
    return [form for row in rows for form in graph_forms() if form.table not in row["tables"]]
