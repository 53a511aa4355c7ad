"""The files of the embedded database.

They are a disposable index over the workspace. LadybugDB changes its file format between releases and does not
notice every damaged page, so no file is changed once written, and each is checked when opened.
"""

import hashlib
import json
import os
import re
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ladybug

import moda_cypher
from moda_graph.progress import progress
from moda_graph.results.record import RunRecord
from moda_graph.stores.results import ENRICHMENT_PROPERTIES, GRAPH_FILES, graph_rows
from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.workspace import Workspace
from moda_loaders.files import checksum

if TYPE_CHECKING:
    import polars as pl

Execute = Callable[..., Any]
_SUFFIX = ".lbug"
_OWN_FILE = re.compile(r"(graph|runs|active)-[0-9a-f]{20}\.(lbug|sha256)")


def open_database(path: Path, manifest: dict[str, Any], *, read_only: bool) -> ladybug.Database:
    """Open with limits that fit the graph: by default Ladybug reserves 8 TB of address space, which clusters refuse."""
    needed = 1 << max(30, (512 * sum(manifest["relationships"].values())).bit_length())
    return ladybug.Database(path, read_only=read_only, buffer_pool_size=needed, max_db_size=2 * needed)


class Index:
    """Files that each start as a copy of another: the graph, then the runs, then the active run's properties.

    So a new run costs its own rows and not every run's. Callers hold the workspace's lock.
    """

    def __init__(self, workspace: Workspace, manifest: dict[str, Any], folder: Path) -> None:
        self._workspace = workspace
        self._manifest = manifest
        self._folder = folder
        self._records = sorted(workspace.records().values(), key=lambda record: record.published_at)
        self._active = workspace.active_run()
        graph = [manifest["fingerprint"], ladybug.__version__, moda_cypher.load("embedded/schema")]
        self._layers = [self._path("graph", graph)]  # by how many runs they hold
        for record in self._records:
            # Of the follow-ups, only knockouts enter the graph.
            version = record.version if "knockouts.tsv" in record.files else record.published_at
            self._layers.append(self._path("runs", [self._layers[-1].name, record.name, version]))
        self.path = self._path("active", [self._layers[-1].name, self._active]) if self._records else self._layers[0]

    def is_current(self) -> bool:
        return _is_intact(self.path)

    def ensure(self) -> None:
        """Make `path` whole and current."""
        if self.is_current():
            return
        self._folder.mkdir(exist_ok=True)
        layers, count = self._layers, len(self._records)
        held = next((each for each in range(count, -1, -1) if _is_intact(layers[each])), None)
        if held is None:
            with progress("Indexing the graph"), self._writing(layers[held := 0]) as execute:
                self._add_graph(execute)
        with progress("Indexing the runs"):
            # The layer without the last run is kept too, since that is the one that gets replaced or amended.
            for upto in (each for each in (count - 1, count) if each > held):
                with self._writing(layers[upto], layers[held]) as execute:
                    self._add_runs(execute, self._records[held:upto])
                held = upto
            if self._active is not None:
                with self._writing(self.path, layers[-1]) as execute:
                    scores = self._tables([each for each in self._records if each.name == self._active])["scores"]
                    execute(moda_cypher.load("embedded/activate"), scores.rename({"id": "molecule"}))
        needed = [each.stem for each in (self.path, layers[0], *layers[-2:])]
        for file in self._folder.iterdir():
            if _OWN_FILE.fullmatch(file.name) and file.stem not in needed:
                with suppress(PermissionError):  # Windows keeps a file that another process reads
                    file.unlink()

    def _path(self, prefix: str, state: object) -> Path:
        return self._folder / f"{prefix}-{hashlib.sha256(json.dumps(state).encode()).hexdigest()[:20]}{_SUFFIX}"

    @contextmanager
    def _writing(self, path: Path, start: Path | None = None) -> Iterator[Execute]:
        staged = self._folder / f"staged{_SUFFIX}"
        for leftover in self._folder.glob(f"{staged.name}*"):
            leftover.unlink()
        if start:
            shutil.copyfile(start, staged)

        def execute(statement: str, rows: "pl.DataFrame | None" = None) -> Any:
            if rows is None or rows.height:
                return connection.execute(statement, {} if rows is None else {"rows": rows.rechunk().to_arrow()})
            return None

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
        path.with_suffix(".sha256").write_text(checksum(staged))
        staged.replace(path)

    def _add_graph(self, execute: Execute) -> None:
        graph = self._workspace.load_graph()
        for statement in moda_cypher.statements("embedded/schema"):
            execute(statement)
        _copy_molecules(execute, graph.molecules.with_columns(retired=False))
        execute("COPY Pathway FROM $rows", graph.pathways)
        for (relation,), rows in graph.relationships.group_by("type"):
            execute(f"COPY {relation} FROM $rows", rows.drop("type"))

    def _tables(self, records: list[RunRecord]) -> dict[str, "pl.DataFrame"]:
        """The runs' `graph_rows`, each with its run's name, and without the tables that have no rows."""
        import polars as pl

        parts = defaultdict(list)
        for record in records:
            for table, rows in graph_rows(self._workspace.load_files(record, only=GRAPH_FILES)).items():
                if len(rows):
                    parts[table].append(pl.from_pandas(rows).with_columns(run=pl.lit(record.name)))
        tables = {table: pl.concat(each, how="vertical_relaxed") for table, each in parts.items()}
        return tables | {"scores": tables["scores"].cast({"communities": pl.List(pl.Int64)})}

    def _add_runs(self, execute: Execute, records: list[RunRecord]) -> None:
        import polars as pl

        tables = self._tables(records)
        lost = _lost(execute, tables["molecules"], "Molecule").drop("run")
        _copy_molecules(execute, lost.with_columns(degree=pl.lit(0, pl.Int64), retired=True))
        runs = [(record.name, record.published_at) for record in records]
        execute("COPY Run FROM $rows", pl.DataFrame(runs, ["name", "published_at"], orient="row"))
        execute("COPY SCORED FROM $rows", tables["scores"].select("run", pl.exclude("run", "communities")))
        key = pl.format("{}:{}", "run", "community").alias("key")
        if "communities" in tables:
            keyed = tables["communities"].select(key, pl.all())
            execute("COPY Community FROM $rows", keyed.drop("members", "run"))
            execute("COPY FOUND_IN FROM $rows", keyed.select("key", "run"))
            execute("COPY MEMBER_OF FROM $rows", keyed.select("members", "key").explode("members"))
        if "enrichment" in tables:
            pathways = tables["enrichment"].rename({"pathway": "id"})
            lost = _lost(execute, pathways, "Pathway").select("id", "name", "source", "category", overview=False)
            execute("COPY Pathway FROM $rows", lost)
            execute("COPY ENRICHED_IN FROM $rows", pathways.select(key, "id", *ENRICHMENT_PROPERTIES))
        if "involved" in tables:
            execute("COPY INVOLVES FROM $rows", tables["involved"].select("run", pl.exclude("run")))
        if "knockouts" in tables:
            execute("COPY CONTROLS FROM $rows", tables["knockouts"])


def _lost(execute: Execute, rows: "pl.DataFrame", label: str) -> "pl.DataFrame":
    """A row for each id that a run needs and that a rebuilt graph lacks."""
    with execute(f"MATCH (n:{label}) RETURN n.id AS id") as present:
        return rows.unique("id").join(present.get_as_pl(), on="id", how="anti")


def _copy_molecules(execute: Execute, molecules: "pl.DataFrame") -> None:
    execute(f"COPY Molecule({', '.join(molecules.columns)}) FROM $rows", molecules)


def _is_intact(path: Path) -> bool:
    recorded = path.with_suffix(".sha256")
    is_readable = os.access(path, os.R_OK) and os.access(recorded, os.R_OK)
    return is_readable and recorded.read_bytes() == checksum(path).encode()
