"""`moda run`, `export` and `stability` on KICH, side by side with an earlier release, on both stores.

The argument is that release's `moda`, from an environment of its own; more name the parts to add to the embedded run.
The two take turns, and the median counts.
Memory is the most that a command and all its processes hold together, with shared pages counted once (Linux only).
"""

import os
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pandas as pd
import psutil
from harness import MODA, example, neo4j_server, report, scratch, write_kich_study

COMMANDS = {"release": sys.argv[1:2], "now": MODA}
PARTS = sys.argv[2:] or ["export", "stability", "neo4j"]
REPEATS = 3


def held(process: psutil.Process) -> int:
    with suppress(psutil.Error):
        return sum(each.memory_full_info().pss for each in [process, *process.children(recursive=True)])
    return 0


def call(*command, watch=False) -> float:
    """The seconds that it takes; or if `watch`, which slows it, its gigabytes."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    while watch and process.poll() is None:
        peak = max(peak, held(process))
        time.sleep(0.05)
    _, errors = process.communicate()
    if process.returncode:
        sys.exit(errors)
    return peak / 1e9 if watch else time.perf_counter() - started


def compared(job, prefixes, *arguments, repeats=REPEATS, memory=False):
    turns = pd.DataFrame({name: call(*prefix, *arguments) for name, prefix in prefixes.items()} for _ in range(repeats))
    row = {"job": job} | dict(turns.median()) | {"ratio": turns["release"].median() / turns["now"].median()}
    ratios = turns["release"] / turns["now"]
    row |= {"least ratio": ratios.min(), "greatest ratio": ratios.max()}
    if memory:
        row |= {f"{name} GB": call(*prefix, *arguments, watch=True) for name, prefix in prefixes.items()}
    report([row])
    return row


with scratch() as folder, ExitStack() as servers:
    os.chdir(folder)
    write_kich_study(Path(folder))
    embedded = {name: [*command, "-w", name] for name, command in COMMANDS.items()}
    for prefix in embedded.values():
        call(*prefix, "build", example("graph"))
    rows = [compared("run, embedded", embedded, "run", "kich.toml", "--replace", memory=True)]
    if "export" in PARTS:
        rows.append(compared("export", embedded, "export", "--replace"))
    if "stability" in PARTS:  # it takes minutes
        rows.append(compared("stability", embedded, "stability", "kich.toml", repeats=1))
    if "neo4j" in PARTS:
        os.environ["NEO4J_PASSWORD"], remote = "side by side", {}
        for name, command in COMMANDS.items():
            uri = servers.enter_context(neo4j_server(Path(f"{name}-neo4j")))
            remote[name] = [*command, "-w", f"{name}-neo4j", "--neo4j", uri]
            call(*remote[name], "build", example("graph"))
        rows.append(compared("run, Neo4j", remote, "run", "kich.toml", "--replace", memory=True))
    report(rows)
