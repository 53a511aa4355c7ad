"""The workspace: the record of a graph and its runs, from which any database can be filled."""

import hashlib
import io
import json
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from filelock import BaseFileLock, FileLock

from moda_graph.workspace import atomic
from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.run_files import RECORD, REPORT, RunFiles, format_record, parse_record
from moda_loaders.files import write_whole
from moda_loaders.names import file_name

if TYPE_CHECKING:
    from moda_loaders.schema import KnowledgeGraph

# A draft is a run that has not been through every stage.
Shelf = Literal["runs", "drafts"]
_DIGEST = 32  # bytes of SHA-256
_GRAPH_TABLES = ("molecules", "pathways", "relationships")


def now() -> str:
    """The time, in a form that sorts."""
    return datetime.now(UTC).isoformat(timespec="microseconds")


class Workspace:
    """One folder. It is created by the first write, and never by a read."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.server_home = self.path / "neo4j"
        self._lock = FileLock(self.path / ".lock")

    @contextmanager
    def locked(self, *, create: bool = False) -> Iterator[None]:
        """Keep other processes out, having first put right whatever one of them left half done."""
        try:
            if create:
                self.path.mkdir(parents=True, exist_ok=True)
            if not self.path.is_dir():
                yield
                return
            with self._lock:
                if self._lock.lock_counter == 1:
                    for folder in (self.path, self.path / "runs", self.path / "drafts"):
                        atomic.recover(folder)
                yield
        except OSError as error:
            raise StoreError(
                f"{error.filename or self.path}: {error.strerror or error}; check the workspace's path, its "
                "permissions and the free disk space."
            ) from error

    def downloading(self) -> BaseFileLock:
        """A lock of its own for downloads, which take too long to keep other commands waiting."""
        with self.locked(create=True):
            return FileLock(self.path / ".fetch.lock")

    def manifest(self) -> dict[str, Any] | None:
        """The graph's manifest, if there is a graph."""
        path = self.path / "graph" / "manifest.json"
        with self.locked():
            return parse_record(path.read_bytes(), path) if path.exists() else None

    def require_own_graph_folder(self) -> None:
        """Refuse to build over a folder that MODA did not write, or that a later MODA did."""
        if self.manifest() is None and any((self.path / "graph").glob("*")):
            raise StoreError(
                f"{self.path / 'graph'} holds files that are not MODA's; choose another workspace with -w."
            )

    def save_graph(self, graph: "KnowledgeGraph") -> None:
        files = {"manifest.json": format_record(graph.manifest)}
        for name in _GRAPH_TABLES:
            getattr(graph, name).write_parquet(content := io.BytesIO())
            files[f"{name}.parquet"] = content.getvalue()
        with self.locked(create=True):
            atomic.write_folder(self.path / "graph", files)

    def load_graph(self) -> "KnowledgeGraph":
        import polars as pl

        from moda_loaders.schema import KnowledgeGraph

        with self.locked():
            try:
                tables = [
                    pl.read_parquet((self.path / "graph" / f"{name}.parquet").read_bytes()) for name in _GRAPH_TABLES
                ]
            except (pl.exceptions.PolarsError, FileNotFoundError) as error:
                raise StoreError(f"{self.path / 'graph'} is damaged ({error}); run `moda build` again.") from error
            return KnowledgeGraph(tables[0], tables[1], tables[2], self.manifest() or {})

    def folder_of(self, name: str, shelf: Shelf = "runs") -> Path:
        """Where a run lies. A folder that a user renamed may hold characters that MODA would not write."""
        is_renamed = name == Path(name).name and (self.path / shelf / name).is_dir()
        return self.path / shelf / (name if is_renamed else file_name(name))

    def records(self, shelf: Shelf = "runs") -> dict[str, dict[str, Any]]:
        """Each run's run.json, by name. The folder's name holds, so a run may be copied or renamed."""
        found = {}
        with self.locked():
            for path in sorted((self.path / shelf).glob(f"*/{RECORD}")):
                record = parse_record(path.read_bytes(), path)
                if file_name(record["name"]) != path.parent.name:
                    record["name"] = path.parent.name
                found[record["name"]] = record
        return found

    def has_copy(self, record: dict[str, Any]) -> bool:
        """Whether this very run is here, and not only another of its name."""
        own = self.records().get(record["name"])
        return own is not None and own["published_at"] == record.get("published_at")

    def load_run(self, name: str, shelf: Shelf = "runs", only: Collection[str] = ()) -> RunFiles:
        with self.locked():
            return self.load_files(self.records(shelf)[name], shelf, only)

    def load_files(self, record: dict[str, Any], shelf: Shelf = "runs", only: Collection[str] = ()) -> RunFiles:
        """The run of a record that was read under the same lock: all its files, or `only` these."""
        folder = self.folder_of(record["name"], shelf)
        paths = [folder / file for file in record["files"] if file in only or not only]
        return RunFiles(record, {path.name: path.read_bytes() for path in paths if path.exists()})

    def save_run(self, run: RunFiles, shelf: Shelf = "runs", once_written: Callable[[], None] = lambda: None) -> None:
        """Write a run, unless `once_written` fails. A user's own files in its folder are kept."""
        folder = self.folder_of(run.name, shelf)
        with self.locked(create=True):
            records = self.records(shelf)
            if run.name not in records and (folder / RECORD).exists():
                raise StoreError(f"{folder} holds a run of another name, and '{run.name}' needs it; use another name.")
            earlier = {RECORD, REPORT, *records.get(run.name, {}).get("files", ())}
            kept = {
                str(path.relative_to(folder)): path.read_bytes()
                for path in folder.rglob("*")
                if path.is_file() and str(path.relative_to(folder)) not in earlier
            }
            run.record["files"] = sorted(run.contents)
            atomic.write_folder(folder, kept | run.pack(), once_written)

    def save_report(self, record: dict[str, Any], page: bytes) -> Path:
        """Put a report in its run's folder, or if the run is not here in `reports/`."""
        with self.locked(create=True):
            path = self.folder_of(record["name"], "runs") / REPORT
            if not self.has_copy(record):
                path = self.path / "reports" / f"{file_name(record['name'])}.html"
            path.parent.mkdir(exist_ok=True)
            write_whole(path, page)
        return path

    def remove_run(self, name: str, shelf: Shelf = "runs") -> None:
        with self.locked():
            if name in self.records(shelf):
                atomic.remove_folder(self.folder_of(name, shelf))

    def cached(self, name: str) -> bytes | None:
        """What `cache` kept under this name, if it is still there and intact."""
        path = self.path / ".cache" / name
        with self.locked():
            kept = path.read_bytes() if path.exists() else b""
        return kept[_DIGEST:] if hashlib.sha256(kept[_DIGEST:]).digest() == kept[:_DIGEST] else None

    def cache(self, name: str, content: bytes) -> None:
        """Keep something that can be computed again."""
        with self.locked(create=True):
            (self.path / ".cache").mkdir(exist_ok=True)
            write_whole(self.path / ".cache" / name, hashlib.sha256(content).digest() + content)

    def active_run(self) -> str | None:
        """The run that was published or chosen last. So publishing needs no second write that could be lost."""
        with self.locked():
            chosen = self._choices()
            times = {name: max(record["published_at"], chosen.get(name, "")) for name, record in self.records().items()}
        return max(times, key=times.__getitem__, default=None)

    def choose_run(self, name: str) -> None:
        with self.locked():
            write_whole(self.path / "chosen.json", format_record(self._choices() | {name: now()}))

    def _choices(self) -> dict[str, str]:
        path = self.path / "chosen.json"
        return dict(json.loads(path.read_bytes())) if path.exists() else {}
