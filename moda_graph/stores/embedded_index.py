"""The files of the embedded database.

They are a disposable index over the workspace. LadybugDB changes its file format between releases and does not
notice every damaged page, so no file is changed once written, and each is checked when opened.
"""

import hashlib
import json
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ladybug

import moda_cypher
from moda_graph.progress import progress
from moda_graph.stores.results import ENRICHMENT_PROPERTIES, graph_rows
from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.workspace import Workspace

if TYPE_CHECKING:
    import polars as pl

_SUFFIX = ".lbug"


def open_database(path: Path, manifest: dict[str, Any], *, read_only: bool) -> ladybug.Database:
    """Open with limits that fit the graph: by default Ladybug reserves 8 TB of address space, which clusters refuse."""
    needed = 1 << max(30, (512 * sum(manifest["relationships"].values())).bit_length())
    return ladybug.Database(path, read_only=read_only, buffer_pool_size=needed, max_db_size=2 * needed)


class Index:
    """A file with the graph alone, and a copy of it with the runs added. Callers hold the workspace's lock."""

    def __init__(self, workspace: Workspace, manifest: dict[str, Any]) -> None:
        self._workspace = workspace
        self._manifest = manifest
        self._folder = workspace.path / ".index"
        self._records = workspace.records()
        self._active = workspace.active_run()
        graph = [manifest["fingerprint"], ladybug.__version__, moda_cypher.load("embedded/schema")]
        self._base = self._path("graph", graph)
        self.path = self._path("runs", [graph, self._records, self._active]) if self._records else self._base

    def ensure(self) -> None:
        """Make `path` whole and current."""
        if _is_intact(self.path):
            return
        self._folder.mkdir(exist_ok=True)
        if not _is_intact(self._base):
            with progress("Indexing the graph"), self._writing(self._base) as execute:
                self._add_graph(execute)
        if self._records:
            with self._writing(self.path, self._base) as execute:
                self._add_runs(execute)
        for stale in self._folder.iterdir():
            if stale.stem not in (self.path.stem, self._base.stem):
                stale.unlink()

    def _path(self, prefix: str, state: object) -> Path:
        return self._folder / f"{prefix}-{hashlib.sha256(json.dumps(state).encode()).hexdigest()[:20]}{_SUFFIX}"

    @contextmanager
    def _writing(self, path: Path, start: Path | None = None) -> Iterator[Callable[..., None]]:
        staged = self._folder / f"staged{_SUFFIX}"
        for leftover in self._folder.glob("staged*"):
            leftover.unlink()
        if start:
            shutil.copyfile(start, staged)

        def execute(statement: str, rows: "pl.DataFrame | None" = None) -> None:
            if rows is None or rows.height:
                connection.execute(statement, {} if rows is None else {"rows": rows.rechunk().to_arrow()})

        try:
            with (
                open_database(staged, self._manifest, read_only=False) as database,
                ladybug.Connection(database) as connection,
            ):
                yield execute
                execute("CHECKPOINT")
        except RuntimeError as error:
            raise StoreError(
                f"{self._folder}: the index cannot be written ({error}); check the free disk space."
            ) from error
        path.with_suffix(".sha256").write_text(_digest(staged))
        staged.replace(path)

    def _add_graph(self, execute: Callable[..., None]) -> None:
        graph = self._workspace.load_graph()
        for statement in moda_cypher.statements("embedded/schema"):
            execute(statement)
        _copy_molecules(execute, graph.molecules.with_columns(retired=False))
        execute("COPY Pathway FROM $rows", graph.pathways)
        for (relation,), rows in graph.relationships.group_by("type"):
            execute(f"COPY {relation} FROM $rows", rows.drop("type"))

    def _add_runs(self, execute: Callable[..., None]) -> None:
        import polars as pl

        parts = defaultdict(list)
        for name, record in self._records.items():
            for table, rows in graph_rows(self._workspace.load_files(record)).items():
                if len(rows):
                    parts[table].append(pl.from_pandas(rows).with_columns(run=pl.lit(name)))
        tables = {table: pl.concat(each, how="vertical_relaxed") for table, each in parts.items()}

        lost = self._lost(tables["molecules"], "molecules").drop("run")
        _copy_molecules(execute, lost.with_columns(degree=pl.lit(0, pl.Int64), retired=True))
        runs = [(name, record["published_at"]) for name, record in self._records.items()]
        execute("COPY Run FROM $rows", pl.DataFrame(runs, ["name", "published_at"], orient="row"))
        scored = tables["scores"].cast({"communities": pl.List(pl.Int64)})
        execute("COPY SCORED FROM $rows", scored.select("run", pl.exclude("run", "communities")))
        key = pl.format("{}:{}", "run", "community").alias("key")
        if "communities" in tables:
            keyed = tables["communities"].select(key, pl.all())
            execute("COPY Community FROM $rows", keyed.drop("members", "run"))
            execute("COPY FOUND_IN FROM $rows", keyed.select("key", "run"))
            execute("COPY MEMBER_OF FROM $rows", keyed.select("members", "key").explode("members"))
        if "enrichment" in tables:
            pathways = tables["enrichment"].rename({"pathway": "id"})
            lost = self._lost(pathways, "pathways").select("id", "name", "source", "category", overview=False)
            execute("COPY Pathway FROM $rows", lost)
            execute("COPY ENRICHED_IN FROM $rows", pathways.select(key, "id", *ENRICHMENT_PROPERTIES))
        if "involved" in tables:
            execute("COPY INVOLVES FROM $rows", tables["involved"].select("run", pl.exclude("run")))
        if "knockouts" in tables:
            execute("COPY CONTROLS FROM $rows", tables["knockouts"])
        execute(moda_cypher.load("embedded/activate"), scored.filter(run=self._active).rename({"id": "molecule"}))

    def _lost(self, rows: "pl.DataFrame", table: str) -> "pl.DataFrame":
        """A row for each id that a run needs and that this table of a rebuilt graph lacks."""
        import polars as pl

        present = pl.read_parquet(self._workspace.path / "graph" / f"{table}.parquet", columns=["id"], glob=False)
        return rows.join(present, on="id", how="anti").unique("id")


def _copy_molecules(execute: Callable[..., None], molecules: "pl.DataFrame") -> None:
    execute(f"COPY Molecule({', '.join(molecules.columns)}) FROM $rows", molecules)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _is_intact(path: Path) -> bool:
    recorded = path.with_suffix(".sha256")
    return path.exists() and recorded.exists() and recorded.read_bytes() == _digest(path).encode()
