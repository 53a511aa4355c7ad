"""Commands that are cut short, and what must hold afterwards. Shared with benchmarks/faults.py.

Each command has two variants with different outcomes. One is cut short on the way from the other's outcome to its own,
and is then given again, which must finish the job.
"""

import multiprocessing
import os
import resource
import shutil
import signal
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from writing import snapshot, toy_model

from moda_graph import Project, StoreError
from moda_graph.cli import main
from moda_graph.results.catalogue import RECORD, is_private

# Forked from a process that has done the slow imports, a command spends its whole life on its work.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(["cobra", "highspy", "moda_graph.project", "moda_graph.stores.embedded_runs", "moda_graph.stores.neo4j_runs", "moda_graph.pipeline.batch", "moda_graph.pipeline.score", "moda_graph.pipeline.extract", "moda_graph.views.report", "moda_models.gnn.ensemble", "moda_models.importance.learners"])  # fmt: skip
UNFINISHED = "unfinished load"
_GRAPH = "MATCH (:Molecule)-[r:INTERACTS_WITH|ACTS_ON|CONVERTS_TO]->() RETURN count(r) AS n"
_RUNS = [
    "MATCH (r:Run)-[s:SCORED]->(m:Molecule) RETURN r.name AS run, m.id AS id, s.score AS score ORDER BY run, id",
    "MATCH (m:Molecule)-[:MEMBER_OF]->(c:Community)-[:FOUND_IN]->(r:Run) RETURN r.name AS run, c.id AS rank, m.id AS id ORDER BY run, rank, id",
    "MATCH (m:Molecule) WHERE m.is_hub IS NOT NULL RETURN m.id AS id, m.score AS score ORDER BY id",
]  # fmt: skip


def _command(arguments, log, environment, writes, file_bytes):
    os.setsid()
    os.environ.update(environment)
    sys.stdout, sys.stderr = (open(f"{log}.{name}", "w", buffering=1) for name in ("out", "err"))  # noqa: PTH123, SIM115
    if file_bytes:
        resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))
    seen = count(1)

    def before(event, details):
        is_write = event in ("os.rename", "os.remove", "os.rmdir") or (event == "open" and "w" in str(details[1]))
        if is_write and next(seen) == writes:
            os.killpg(0, signal.SIGKILL)

    sys.addaudithook(before)
    try:
        main(arguments)
    except SystemExit as ending:
        os._exit(ending.code)  # multiprocessing would wait for joblib's idle workers


class Command:
    """`moda ARGUMENTS` in a process of its own. It dies just before its write number `writes` to the file system, and
    cannot write a file of more than `file_bytes`."""

    def __init__(self, arguments, log, *, writes=None, file_bytes=None):
        self._log = log
        self._process = _PROCESSES.Process(target=_command, args=(list(map(str, arguments)), log, dict(os.environ), writes, file_bytes))  # fmt: skip
        self._process.start()
        self.started = time.perf_counter()

    def wait(self, seconds=300):
        """Its exit status, which is negative if it had to be killed, workers and all."""
        self._process.join(seconds)
        self._process.kill()
        with suppress(ProcessLookupError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.join()
        return self._process.exitcode

    def printed(self, stream="err"):
        return Path(f"{self._log}.{stream}").read_text()


class Trials:
    """Copies of the demo's workspace in `folder`, with the store at `uri`."""

    def __init__(self, demo, folder, uri, workspace=None):
        self.folder, self.uri, self.workspace, self._logs = folder, uri, workspace or folder / "workspace", count()
        first, second = (shutil.copytree(demo.simulation.graph_file.parents[1], folder / name) for name in "ab")
        edges = second / "simulated/edges.tsv"
        edges.write_text("".join(edges.read_text().splitlines(keepends=True)[:-100]))
        with Project(second, neo4j="") as other:
            other.detect(max_size=8, max_hubs=3)
            other.build(second / "simulated/graph.toml")
            other.publish(replace=True)
        shutil.copytree(first, self.workspace)
        shutil.copytree(second / "runs/demo", self.workspace / "runs/other")
        if uri:
            with Project(self.workspace, neo4j=uri) as project:
                project.push()
                project.use("demo")  # pushing a run that the server already has would leave the other one active
        study, model = first / "simulated/study.toml", toy_model(demo, folder)[0]
        self._variants = {
            "build": [["build", each / "simulated/graph.toml", "--replace-graph"] for each in (first, second)],
            "run": [["run", study, "--name", "target", "--replace", "--seed", seed] for seed in (0, 1)],
            "publish": [["publish", "--run", run, "--name", "target", "--replace"] for run in ("demo", "other")],
            "push": [["-w", each, "neo4j", "push", "--replace", "--replace-graph"] for each in (first, second)],
            "flux": [["flux", study, "--model", model["model"], "--medium", model["medium"], "--format", "tsv"]] * 2,
        }

    def start(self, name, variant, **faults):
        arguments = ["-w", self.workspace, "--neo4j", self.uri, *self._variants[name][variant]]
        return Command(arguments, self.folder / f"log{next(self._logs)}", **faults)

    def finish(self, name, variant):
        command = self.start(name, variant)
        assert command.wait() == 0, command.printed()
        return command

    def state(self):
        """The graph and the runs, each in the store and in the workspace."""
        with Project(self.workspace, neo4j=self.uri) as project:
            runs = {name: project.store.read_run(name).contents for name in project.store.records()}
            state = {"files": {(run, name): each for run in runs for name, each in runs[run].items() if not is_private(name)}}  # fmt: skip
            try:
                state["graph"] = project.manifest()["fingerprint"], project.query(_GRAPH)["n"][0]
                state["runs"] = [project.query(each).to_numpy().tolist() for each in _RUNS]
            except StoreError as error:
                assert self.uri and "unfinished" in str(error), error
                state["graph"] = UNFINISHED
            project.store.workspace.records()
        own_runs = {name: digest for name, digest in snapshot(self.workspace / "runs").items() if RECORD not in name}
        return state | {"own graph": snapshot(self.workspace / "graph"), "own runs": own_runs}

    def cut_short(self, name, cuts):
        """Each `cut(start, seconds)` starts the command, which takes about so long, and harms it. Gives what each left."""
        ends, printed = [], []
        for variant in (0, 1):
            shutil.rmtree(self.workspace / ".cache", ignore_errors=True)
            command = self.finish(name, variant)
            seconds = time.perf_counter() - command.started
            ends.append(self.state())
            printed.append(command.printed("out"))
        assert ends[0] != ends[1] or name == "flux"
        outcomes = []
        for number, cut in enumerate(cuts):
            new, old = ends[variant := number % 2], ends[1 - variant]
            shutil.rmtree(self.workspace / ".cache", ignore_errors=True)
            cut(lambda variant=variant, **faults: self.start(name, variant, **faults), seconds)
            left = self.state()
            for part, value in left.items():
                may_be_loading = part == "graph" and name in ("build", "push")
                assert value in (old[part], new[part]) or (may_be_loading and value == UNFINISHED), f"{part} is torn"
            assert "runs" not in left or (left["runs"] == new["runs"]) == (left["files"] == new["files"])
            outcomes.append(UNFINISHED if left["graph"] == UNFINISHED else "old" if left == old else "new" if left == new else "each part old or new")  # fmt: skip
            command = self.finish(name, variant)
            assert self.state() == new
            assert name != "flux" or command.printed("out") == printed[0]
        return outcomes

    def together(self, *jobs):
        """Two commands at once must end as if they had taken turns. Gives how many had to be given again."""
        orders = []
        for order in (jobs, jobs[::-1]):
            for job in order:
                self.finish(*job)
            orders.append(self.state())
        for name, variant in jobs:
            self.finish(name, 1 - variant)
        commands = [self.start(*job) for job in jobs]
        refused = [job for job, command in zip(jobs, commands, strict=True) if failing_clearly(command)]
        for job in refused:
            self.finish(*job)
        assert self.state() in orders and len(refused) <= bool(self.uri)
        return len(refused)


def killed_at(share):
    return lambda start, seconds: start().wait(share * seconds)


def killed_before_write(number):
    return lambda start, _: start(writes=number).wait()


def failing_clearly(command):
    """It may finish; if not, it says why in one message."""
    status = command.wait()
    assert status == 0 or (status == 1 and command.printed().startswith("Error: ")), command.printed()
    return status
