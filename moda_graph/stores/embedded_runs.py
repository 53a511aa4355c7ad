"""The runs of the embedded database, which are the workspace's own."""

from collections.abc import Collection

from moda_graph.results.record import RunRecord
from moda_graph.stores.embedded_graph import EmbeddedGraph
from moda_graph.stores.runs import RunStore
from moda_graph.workspace.run_files import RunFiles


class EmbeddedRuns(RunStore):
    """A run that is written is indexed at once. After any other change, the next query updates the index."""

    def __init__(self, graph: EmbeddedGraph) -> None:
        super().__init__(graph.workspace, graph.place)
        self._graph = graph

    def records(self) -> dict[str, RunRecord]:
        return self.workspace.records()

    def active(self) -> str | None:
        return self.workspace.active_run()

    def read(self, name: str, only: Collection[str] = ()) -> RunFiles:
        with self.workspace.locked():
            return self.workspace.load_files(self.require(name), only=only)

    def write(self, run: RunFiles, *, replace: bool) -> None:
        with self.workspace.locked():
            self._graph.manifest()
            if not replace:
                self.require_free_name(run)
            self.workspace.save_run(run)
            self._graph.update_index(in_memory=run)

    def update(self, run: RunFiles) -> bool:
        # The workspace's lock has been held since the run was read.
        self.write(run, replace=True)
        return True

    def use(self, name: str) -> None:
        with self.workspace.locked():
            self.require(name)
            self.workspace.choose_run(name)

    def drop(self, name: str, *, force: bool) -> None:
        with self.workspace.locked():
            self.require(name)
            self.workspace.remove_run(name)
