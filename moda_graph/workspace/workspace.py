"""The workspace: the record of a graph and its runs, from which any database can be filled."""

import hashlib
import io
import json
import os
import secrets
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from filelock import BaseFileLock, FileLock

from moda_graph.results.catalogue import RECORD, REPORT, is_private
from moda_graph.results.record import RunRecord
from moda_graph.workspace import atomic
from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.loading import is_wanted, loaded
from moda_graph.workspace.outputs import refresh_output
from moda_graph.workspace.run_files import RunFiles, format_json, parse_json, parse_record
from moda_loaders.files import write_whole
from moda_loaders.names import file_name

if TYPE_CHECKING:
    import joblib

    from moda_loaders.schema import KnowledgeGraph

# A draft is a run that has not been through every stage.
Shelf = Literal["runs", "drafts"]
_GRAPH_TABLES = ("molecules", "pathways", "relationships")
_DRUGS = "drugs"  # a table that only a graph with drugs has
_LEAST_ROOM_FOR_CACHE = 50_000_000  # bytes
_MANIFEST = "manifest.json"
_SHELVES: tuple[Shelf, ...] = ("runs", "drafts")
_REPORT_MARK = b": MODA report</title>"


def now() -> str:
    """The time, in a form that sorts."""
    return datetime.now(UTC).isoformat(timespec="microseconds")


class Workspace:
    """One folder. It is created by the first write, and never by a read. MODA removes from it only what it wrote."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.server_home = self.path / "neo4j"
        self._lock = FileLock(self.path / ".lock")

    @contextmanager
    def locked(self, *, to_write: bool = False) -> Iterator[None]:
        """Keep other processes out, having first put right whatever one of them left half done.

        A workspace that is read-only, or not yet one, is read without a lock.
        """
        try:
            if to_write:
                self.require_writable()
                self.path.mkdir(parents=True, exist_ok=True)
            if self._lock.is_locked:
                yield
            elif to_write or (self._exists() and self.is_writable()):
                with self._lock:
                    self._recover()
                    yield
            else:
                self._require_settled()
                yield
        except OSError as error:
            raise StoreError(
                f"{error.filename or self.path}: {error.strerror or error}; check the workspace's path, its "
                "permissions and the free disk space."
            ) from error

    def is_writable(self, *folders: str) -> bool:
        """Whether this user may write to the workspace, and to these folders of it."""
        paths = (self.path, self.path / ".lock", *(self.path / folder for folder in folders))
        return all(os.access(path, os.W_OK) for path in paths if os.path.lexists(path))

    def require_writable(self) -> None:
        if not self.is_writable():
            raise StoreError(
                f"The workspace {self.path} is read-only, and this would write to it; work in a copy, or for a report "
                "name another place with --output."
            )

    def downloading(self) -> BaseFileLock:
        """A lock of its own for downloads, which take too long to keep other commands waiting."""
        with self.locked(to_write=True):
            return FileLock(self.path / ".fetch.lock")

    def author(self) -> str:
        """What marks a follow-up as made here. It names neither user nor folder, and differs in a copy."""
        path = self.path / ".moda-id"
        with self.locked(to_write=True):
            if not path.exists():
                write_whole(path, secrets.token_hex().encode())
            return hashlib.sha256(path.read_bytes() + os.fsencode(self.path.resolve())).hexdigest()[:16]

    def known_author(self) -> str | None:
        """The `author`, if any follow-up was made here."""
        return self.author() if (self.path / ".moda-id").exists() and self.is_writable() else None

    def manifest(self) -> dict[str, Any] | None:
        """The graph's manifest, if there is a graph."""
        path = self.path / "graph" / _MANIFEST
        with self.locked():
            return parse_json(path.read_bytes(), path) if path.exists() else None

    def require_own_graph_folder(self) -> None:
        """Refuse to build in a folder that MODA did not write, or that a later MODA did."""
        if self.manifest() is None and any((self.path / "graph").glob("*")):
            raise StoreError(
                f"{self.path / 'graph'} holds files that are not MODA's; choose another workspace with -w."
            )

    def save_graph(self, graph: KnowledgeGraph) -> None:
        files = {_MANIFEST: format_json(graph.manifest)}
        for name in _tables_of(graph.manifest):
            getattr(graph, name).write_parquet(content := io.BytesIO())
            files[f"{name}.parquet"] = content.getvalue()
        tables = graph.manifest.get("atlas", {})
        files |= {_atlas_file(tables[name]): content for name, content in graph.atlas.items()}
        private = [_atlas_file(table) for table in tables.values() if not table["public"]]
        with self.locked(to_write=True):
            manifest = self.manifest()
            earlier = set()
            if manifest:
                earlier = {*files, *map(_atlas_file, manifest.get("atlas", {}).values())} - {f"{_DRUGS}.parquet"}
                earlier |= {f"{name}.parquet" for name in _tables_of(manifest)}
            atomic.update_folder(self.path / "graph", files, earlier=earlier, private=private)
            # A file keeps its permissions, so one that has become public would stay its owner's alone.
            for name in set(map(_atlas_file, tables.values())) - set(private):
                shutil.copymode(self.path / "graph" / _MANIFEST, self.path / "graph" / name)

    def atlas_content(self, table: dict[str, Any]) -> bytes | None:
        """The packed atlas table with this entry in a manifest, if it is here and this user may read it."""
        path = self.path / "graph" / _atlas_file(table)
        with self.locked():
            if not os.access(path, os.R_OK):
                return None
            content = path.read_bytes()
        if hashlib.sha256(content).hexdigest() != table["checksum"]:
            raise StoreError(f"{path} is damaged (it has changed since it was built); run `moda build` again.")
        return content

    def lost_atlas(self, name: str) -> StoreError:
        return StoreError(
            f"{self.path / 'graph'} is damaged (it lacks the atlas table '{name}'); run `moda build` again."
        )

    def load_graph(self) -> KnowledgeGraph:
        import polars as pl

        from moda_loaders.schema import KnowledgeGraph

        with self.locked():
            manifest, atlas = self.manifest() or {}, {}
            try:
                tables = {
                    name: pl.read_parquet((self.path / "graph" / f"{name}.parquet").read_bytes())
                    for name in _tables_of(manifest)
                }
            except (pl.exceptions.PolarsError, FileNotFoundError) as error:
                raise StoreError(f"{self.path / 'graph'} is damaged ({error}); run `moda build` again.") from error
            for name, table in manifest.get("atlas", {}).items():
                if content := self.atlas_content(table):
                    atlas[name] = content
                elif table["public"]:
                    raise self.lost_atlas(name)
            return KnowledgeGraph(manifest=manifest, atlas=atlas, **tables)

    def folder_of(self, name: str, shelf: Shelf = "runs") -> Path:
        """Where a run lies. A folder that a user renamed may hold characters that MODA would not write."""
        is_renamed = name == Path(name).name and (self.path / shelf / name).is_dir()
        return self.path / shelf / (name if is_renamed else file_name(name))

    def records(self, shelf: Shelf = "runs") -> dict[str, RunRecord]:
        """Each run's run.json, by name. The folder's name holds, so a run may be copied or renamed."""
        found = {}
        with self.locked():
            for path in sorted((self.path / shelf).glob(f"[!.]*/{RECORD}")):
                record = parse_record(path.read_bytes(), path)
                if file_name(record.name) != path.parent.name:
                    record.name = path.parent.name
                found[record.name] = record
        return found

    def has_copy(self, record: RunRecord) -> bool:
        """Whether this very run is here, and not only another of its name."""
        own = self.records().get(record.name)
        return own is not None and own.published_at == record.published_at

    def load_run(self, name: str, shelf: Shelf = "runs", only: Collection[str] = ()) -> RunFiles:
        with self.locked():
            return self.load_files(self.records(shelf)[name], shelf, only)

    def load_files(self, record: RunRecord, shelf: Shelf = "runs", only: Collection[str] = ()) -> RunFiles:
        """The run of a record that was read under the same lock: all its files, or `only` these. Another user's
        private files are left out."""
        folder = self.folder_of(record.name, shelf)
        paths = [folder / file for file in record.files if is_wanted(file, record, only)]
        readable = [path for path in paths if (os.access(path, os.R_OK) if is_private(path.name) else path.exists())]
        return loaded(record, {path.name: path.read_bytes() for path in readable})

    def save_run(self, run: RunFiles, shelf: Shelf = "runs", once_written: Callable[[], None] = lambda: None) -> None:
        """Write a run in place of any of its name, unless `once_written` fails."""
        folder = self.folder_of(run.name, shelf)
        with self.locked(to_write=True):
            record = self.records(shelf).get(run.name)
            if record is None and (folder / RECORD).exists():
                raise StoreError(f"{folder} holds a run of another name, and '{run.name}' needs it; use another name.")
            earlier, unread = _files_of(record) if record else set(), set()
            if record and shelf == "runs" and self.has_copy(run.record):
                # A follow-up removes nothing, not even the private files that its user could not read.
                unread = set(record.files) - set(run.contents)
            run.record.files = sorted({*run.contents, *unread})
            private = list(filter(is_private, run.contents))
            atomic.update_folder(
                folder, run.pack(), earlier=earlier - unread, private=private, once_written=once_written
            )

    def save_report(self, record: RunRecord, page: bytes) -> Path:
        """Put a report in its run's folder, or if the run is not here in `reports/`."""
        with self.locked(to_write=True):
            if self.has_copy(record):
                path = self.folder_of(record.name) / REPORT
                atomic.update_folder(path.parent, {REPORT: page}, earlier=[REPORT], private=[REPORT])
            else:
                path = self.path / "reports" / f"{file_name(record.name)}.html"
                refresh_output(path, page, mark=_REPORT_MARK)
        return path

    def remove_run(self, name: str, shelf: Shelf = "runs") -> None:
        """Delete a run's files, and its folder if that leaves it empty. Of a link to a run, only the link goes."""
        folder = self.folder_of(name, shelf)
        with self.locked(to_write=True):
            if (record := self.records(shelf).get(name)) is None:
                return
            if folder.is_symlink():
                folder.unlink()
            else:
                atomic.update_folder(folder, {}, earlier=_files_of(record))

    @property
    def memory(self) -> joblib.Memory:
        """joblib's cache, for what can be computed again. It keeps nothing where the workspace cannot be written,
        or where the little room that is left is better spent on results."""
        import joblib

        from moda_graph.workspace.cache import open_cache

        if not self.is_writable(".cache"):
            return joblib.Memory(None)
        with self.locked(to_write=True):
            has_room = shutil.disk_usage(self.path).free >= _LEAST_ROOM_FOR_CACHE
            return open_cache(self.path / ".cache") if has_room else joblib.Memory(None)

    def active_run(self) -> str | None:
        """The run that was published or chosen last. So publishing needs no second write that could be lost."""
        with self.locked():
            chosen = self._choices()
            times = {name: max(record.published_at, chosen.get(name, "")) for name, record in self.records().items()}
        return max(times, key=times.__getitem__, default=None)

    def choose_run(self, name: str) -> None:
        with self.locked(to_write=True):
            write_whole(self.path / "chosen.json", format_json(self._choices() | {name: now()}))

    def _choices(self) -> dict[str, str]:
        path = self.path / "chosen.json"
        return dict(json.loads(path.read_bytes())) if path.exists() else {}

    def _exists(self) -> bool:
        """Whether MODA has written here. Its lock file is empty, unlike most other programs'."""
        lock = self.path / ".lock"
        if lock.is_file() and lock.stat().st_size == 0:
            return True
        records = (f"graph/{_MANIFEST}", *(f"{shelf}/[!.]*/{RECORD}" for shelf in _SHELVES))
        return any(any(self.path.glob(pattern)) for pattern in records)

    def _folders(self) -> list[Path]:
        """Those whose files change together."""
        return [self.path / "graph", *(folder for shelf in _SHELVES for folder in (self.path / shelf).glob("*/"))]

    def _recover(self) -> None:
        atomic.undo_swaps(self.path, _MANIFEST)
        for shelf in _SHELVES:
            atomic.undo_swaps(self.path / shelf, RECORD)
        for folder in self._folders():
            if os.access(folder, os.W_OK):
                atomic.recover(folder)

    def _require_settled(self) -> None:
        for folder in self._folders():
            if os.access(folder / atomic.COMMITTED, os.F_OK):
                raise StoreError(
                    f"{folder} is being changed, or its change was cut short; try again, or have a user who may write "
                    "to the workspace give any command in it."
                )


def _tables_of(manifest: dict[str, Any]) -> tuple[str, ...]:
    return (*_GRAPH_TABLES, _DRUGS) if _DRUGS in manifest else _GRAPH_TABLES


def _atlas_file(table: dict[str, Any]) -> str:
    """Named by its content, so that it serves any graph that has the same table, and no other."""
    return f"atlas-{file_name(table['checksum'][:20])}.safetensors"


def _files_of(record: RunRecord) -> set[str]:
    """All that MODA wrote in a run's folder. `moda report` may have added a report that the record does not list."""
    return {RECORD, REPORT, *record.files}
