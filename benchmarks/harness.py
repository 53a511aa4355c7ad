"""What the benchmarks share: the real data, a workspace with the real graph, and ways to time and report."""

import compileall
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pandas as pd
import psutil
import tomlkit

from moda_graph import Project
from moda_graph.pipeline import stages
from moda_graph.pipeline.jobs import with_stores
from moda_loaders.knowledge.registry import SOURCES, GraphFile

MODA = [str(Path(sys.executable).with_name("moda"))]

# As pip does for a user, and for the peers. Otherwise each timed command might compile MODA first.
for package in ("moda_graph", "loaders", "models", "cypher"):
    compileall.compile_dir(Path(__file__).parents[1] / package, quiet=1)


def data_folder() -> Path:
    if not os.environ.get("MODA_TEST_DATA"):
        sys.exit("Set MODA_TEST_DATA to the folder of real data; docs/contributing.md describes it.")
    return Path(os.environ["MODA_TEST_DATA"]).resolve()


def example(name: str) -> Path:
    return data_folder().parent / "examples" / f"{name}.toml"


def real_project(folder: str | Path, graph: str = "graph") -> Project:
    project = Project(folder, neo4j="")
    project.build(example(graph))
    return project


def write_kich_study(folder: Path) -> Path:
    text = (Path(__file__).parents[1] / "tests/real_studies/tcga-kich.toml").read_text()
    (study := folder / "kich.toml").write_text(text.replace('"studies/', f'"{data_folder().as_posix()}/studies/'))
    return study


def write_full_graph_file(folder: Path) -> Path:
    """graph-full.toml, less the keys that this MODA does not read."""
    text = example("graph-full").read_text().replace('"../data/', f'"{data_folder().as_posix()}/')
    sections = {key: each for key, each in tomlkit.loads(text).unwrap().items() if key in GraphFile.model_fields}
    sections["sources"] = {key: each for key, each in sections["sources"].items() if key in SOURCES}
    (graph_file := folder / "graph.toml").write_text(tomlkit.dumps(sections))
    return graph_file


def build_full_graph(workspace: Path) -> None:
    """Unless the workspace has a graph."""
    with Project(workspace, neo4j="") as project, scratch() as folder:
        if not project.store.has_graph():
            project.build(write_full_graph_file(Path(folder)))


@contextmanager
def neo4j_server(workspace: Path) -> Iterator[str]:
    """The address of the workspace's own server, while it runs."""
    server = Project(workspace).server
    try:
        yield server.start(os.environ.get("NEO4J_PASSWORD")).uri
    finally:
        server.stop()


def timed(function, *arguments, **options):
    """The result and the seconds taken."""
    started = time.perf_counter()
    return function(*arguments, **options), time.perf_counter() - started


def measure(*command) -> tuple[float, float]:
    """The seconds and the peak gigabytes of a command in a process of its own."""
    # A child inherits its parent's peak, so a small process in between starts it and reports.
    reporter = (
        "import resource, subprocess, sys, time; started = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    outcome = subprocess.run([sys.executable, "-c", reporter, *map(str, command)], capture_output=True, text=True)
    if outcome.returncode:
        sys.exit(outcome.stderr)
    seconds, peak = map(float, outcome.stdout.split())
    return seconds, peak / (1e9 if sys.platform == "darwin" else 1e6)


def measure_call(function) -> tuple[float, float]:
    """The seconds of a call, and the most gigabytes that this process holds meanwhile."""
    process, done, sizes = psutil.Process(), threading.Event(), []

    def watch():
        while not done.wait(0.02):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch).start()
    try:
        return timed(function)[1], max([*sizes, process.memory_info().rss]) / 1e9
    finally:
        done.set()


def scratch() -> tempfile.TemporaryDirectory:
    return tempfile.TemporaryDirectory(prefix="moda-benchmark-")


def report(rows) -> None:
    print(pd.DataFrame(rows).to_string(index=False, float_format=lambda value: f"{value:.3g}"), end="\n\n", flush=True)


def in_parallel(function, folder, items) -> list:
    """`function(store, item)` for each item, side by side, each with the workspace's graph open."""
    with Project(folder, neo4j="") as project:
        jobs = [partial(lambda item, store: function(store, item), item) for item in items]
        return list(with_stores(project.store, "Benchmark", jobs))


def again(run, store, stage, **changes):
    """A copy of the run, with one stage done again."""
    return stages.repeat(run.copy(), stage, store, changes)
