"""The files of the embedded database.

They are a disposable index over the workspace. LadybugDB changes its file format between releases and does not
notice every damaged page, so no file is changed once written, and each is checked when opened.
"""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import ladybug
from isal.isal_zlib import crc32

import moda_cypher
from moda_graph.progress import progress
from moda_graph.results.record import RunRecord
from moda_graph.stores.graph_form import graph_files, graph_forms
from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.run_files import RunFiles
from moda_graph.workspace.workspace import Workspace

_SUFFIX = ".lbug"
_CHECKSUM = ".crc32"
_OWN_FILE = re.compile(r"(graph|runs|active)-[0-9a-f]{20}\.\w+")
_BLOCK_BYTES = 1 << 18


def open_database(path: Path, manifest: dict[str, Any], *, read_only: bool) -> ladybug.Database:
    """Open with limits that fit the graph: by default Ladybug reserves 8 TB of address space, which clusters refuse."""
    needed = 1 << max(30, (512 * sum(manifest["relationships"].values())).bit_length())
    return ladybug.Database(path, read_only=read_only, buffer_pool_size=needed, max_db_size=2 * needed)


class Index:
    """Files that each start as a copy of another: the graph, then the runs, then the active run's properties.

    So a new run costs its own rows and not every run's. Callers hold the workspace's lock.
    """

    def __init__(
        self, workspace: Workspace, manifest: dict[str, Any], folder: Path, in_memory: RunFiles | None = None
    ) -> None:
        self._in_memory = in_memory
        self._workspace = workspace
        self._manifest = manifest
        self._folder = folder
        self._records = sorted(workspace.records().values(), key=lambda record: record.published_at)
        self._active = workspace.active_run()
        graph = [manifest["fingerprint"], ladybug.__version__, _schema()]
        self._layers = [self._path("graph", graph)]  # by how many runs they hold
        for record in self._records:
            # Of the follow-ups, only knockouts enter the graph.
            version = record.version if "knockouts.tsv" in record.files else record.published_at
            self._layers.append(self._path("runs", [self._layers[-1].name, record.name, version]))
        self.path = self._path("active", [self._layers[-1].name, self._active]) if self._records else self._layers[0]

    def is_current(self) -> bool:
        return _is_intact(self.path)

    def build(self) -> None:
        """Write `path`, starting from the fullest layer that is intact."""
        from moda_graph.stores.embedded_writes import add_graph, add_runs  # which imports Polars

        self._folder.mkdir(exist_ok=True)
        layers, count = self._layers, len(self._records)
        held = next((each for each in range(count, -1, -1) if _is_intact(layers[each])), None)
        if held is None:
            with progress("Indexing the graph"), self._writing(layers[held := 0]) as connection:
                for statement in _schema():
                    connection.execute(statement)
                add_graph(connection, self._workspace.load_graph())
        with progress("Indexing the runs"):
            # The layer without the last run is kept too, since that is the one that gets replaced or amended.
            for upto in (each for each in (count - 1, count) if each > held):
                with self._writing(layers[upto], layers[held]) as connection:
                    add_runs(connection, map(self._run, self._records[held:upto]))
                held = upto
            if self._active is not None:
                with self._writing(self.path, layers[-1]) as connection:
                    for statement in moda_cypher.statements("embedded/activate"):
                        connection.execute(statement, {"name": self._active})
        needed = [each.stem for each in (self.path, layers[0], *layers[-2:])]
        for file in self._folder.iterdir():
            if _OWN_FILE.fullmatch(file.name) and file.stem not in needed:
                with suppress(PermissionError):  # Windows keeps a file that another process reads
                    file.unlink()

    def _run(self, record: RunRecord) -> RunFiles:
        if self._in_memory and self._in_memory.name == record.name:
            return self._in_memory
        return self._workspace.load_files(record, only=graph_files())

    def _path(self, prefix: str, state: object) -> Path:
        return self._folder / f"{prefix}-{hashlib.sha256(json.dumps(state).encode()).hexdigest()[:20]}{_SUFFIX}"

    @contextmanager
    def _writing(self, path: Path, start: Path | None = None) -> Iterator[ladybug.Connection]:
        staged = self._folder / f"staged{_SUFFIX}"
        for leftover in self._folder.glob(f"{staged.name}*"):
            leftover.unlink()
        if start:
            shutil.copyfile(start, staged)
        try:
            with (
                open_database(staged, self._manifest, read_only=False) as database,
                ladybug.Connection(database) as connection,
            ):
                yield connection
                connection.execute("CHECKPOINT")
        except RuntimeError as error:
            raise StoreError(
                f"{self._folder}: the index cannot be written ({error}); check the free disk space."
            ) from error
        path.with_suffix(_CHECKSUM).write_bytes(_checksum(staged))
        staged.replace(path)


def _schema() -> list[str]:
    return [*moda_cypher.statements("embedded/schema"), *(form.embedded_schema() for form in graph_forms())]


def _is_intact(path: Path) -> bool:
    recorded = path.with_suffix(_CHECKSUM)
    is_readable = os.access(path, os.R_OK) and os.access(recorded, os.R_OK)
    return is_readable and recorded.read_bytes() == _checksum(path)


def _checksum(path: Path) -> bytes:
    """It guards against damage, not forgery, and a CRC takes a tenth of the time of SHA-256."""
    crc = 0
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            crc = crc32(block, crc)
        return f"{file.tell()} {crc:08x}".encode()
