"""What the rest of MODA may ask of the runs in a database."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from typing import Any

from moda_graph.progress import tell
from moda_graph.results.record import RunRecord
from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.follow_ups import FollowUp, follow_up_files, lost_with
from moda_graph.workspace.run_files import RunFiles
from moda_graph.workspace.workspace import Workspace, now
from moda_loaders.errors import suggest


class RunStore(ABC):
    """The published runs. Whatever is written to them is also written to the workspace."""

    def __init__(self, workspace: Workspace, place: str) -> None:
        self.workspace = workspace
        self.place = place

    @abstractmethod
    def records(self) -> dict[str, RunRecord]:
        """Each run's run.json, by name."""

    @abstractmethod
    def active(self) -> str | None:
        """The run whose results are on the molecules."""

    @abstractmethod
    def read(self, name: str, only: Collection[str] = ()) -> RunFiles:
        """A run's files: all, or to read from but never to write back, `only` these."""

    @abstractmethod
    def write(self, run: RunFiles, /, *, replace: bool) -> None:
        """Add a run, whole or not at all, and make it active."""

    @abstractmethod
    def update(self, run: RunFiles, /) -> bool:
        """Keep a run's follow-ups, unless it was replaced or amended by someone else since it was read."""

    @abstractmethod
    def use(self, name: str) -> None:
        """Make a run active."""

    @abstractmethod
    def drop(self, name: str, *, force: bool) -> None:
        """Delete a run; only by `force` one to which others have added. The one that was active before it is again."""

    def amend(self, read: RunFiles, change: Callable[[RunFiles], None]) -> RunFiles:
        """Add a follow-up's results to the run as it now stands, unless it has been replaced since it was `read`."""
        with self.workspace.locked(to_write=True):
            while True:
                self.require_published(read)
                run = self.read(read.name)
                change(run)
                run.record.mark_amended(now())
                if self.update(run):
                    return run

    def require_published(self, run: RunFiles) -> None:
        """Refuse a draft, or a run that another has replaced."""
        if self.require(run.name).published_at != run.record.published_at:
            raise StoreError(f"This '{run.name}' is a draft or has been replaced; start from the published run.")

    def require(self, name: str) -> RunRecord:
        """The record of a run that must be there."""
        if name not in (records := self.records()):
            remedy = suggest(name, records) if records else "make one with `moda run STUDY.toml`."
            raise StoreError(f"{self.place} has no run named '{name}'; {remedy}")
        return records[name]

    def require_free_name(self, run: RunFiles) -> None:
        """Refuse a name in use. The workspace's own copy of the very same analysis is no obstacle, unless it has
        follow-ups that would be lost."""
        name = run.name
        if name in self.records():
            raise name_taken(name, self.place)
        if local := self.workspace.records().get(name):
            if _analysis(local) != _analysis(run.record):
                raise name_taken(name, f"The workspace {self.workspace.path}")
            if lost := self.lost_in_workspace(run):
                raise StoreError(
                    f"The workspace {self.workspace.path} already has a run named '{name}', with {listed(lost)}; send "
                    "it with `moda neo4j push`, use another name, or give --replace to replace it."
                )
        # Some file systems take these for one folder.
        if twin := next(
            (each for each in self.workspace.records() if each != name and each.lower() == name.lower()), None
        ):
            raise name_taken(twin, f"The workspace {self.workspace.path}")

    def require_replaceable(self, run: RunFiles, /) -> None:  # noqa: B027
        """Refuse to replace a run to which others have added. Only a server has others."""

    def lost_in_workspace(self, run: RunFiles) -> list[FollowUp]:
        """The follow-ups that would go if this run replaced the workspace's of its name."""
        with self.workspace.locked():
            if (record := self.workspace.records().get(run.name)) is None:
                return []
            return lost_with(self.workspace.load_files(record, only=follow_up_files(record)), run)

    def require_active(self) -> str:
        if (name := self.active()) is None:
            raise StoreError(f"{self.place} has no run yet; make one with `moda run STUDY.toml`.")
        return name


def listed(work: Collection[object]) -> str:
    """Follow-ups and notes, for a message."""
    return ", ".join(map(str, work))


def tell_of_loss(name: str, lost: Collection[FollowUp]) -> None:
    """Say which follow-ups went with a run that its user replaced."""
    if lost:
        tell(f"The earlier run '{name}' is replaced, and with it {listed(lost)}.")


def _analysis(record: RunRecord) -> list[Any]:
    """All that decides a run's results."""
    seeds = {record.random_seed, *(stage.random_seed for stage in record.stages.values())}
    return [seeds, record.settings, record.inputs, record.graph_fingerprint, record.moda_version]


def name_taken(name: str, place: str) -> StoreError:
    return StoreError(f"{place} already has a run named '{name}'; give --replace to replace it, or use another name.")
