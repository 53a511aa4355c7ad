"""`moda run`, `export` and `stability`, side by side with an earlier release, on both stores.

The argument is that release's `moda`, from an environment of its own. The two take turns, and the median counts.
Memory is the most that a command and all its processes hold together, with shared pages counted once (Linux only).
"""

import os
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import pandas as pd
import psutil
from harness import MODA, data_folder, example, neo4j_server, report, scratch

COMMANDS = {"release": sys.argv[1:2], "now": MODA}
PARTS = sys.argv[2:] or ["embedded", "export", "stability", "neo4j"]
REPEATS = 3
KICH = Path(__file__).parents[1] / "tests/real_studies/tcga-kich.toml"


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
    row["first ratio"] = turns["release"][0] / turns["now"][0]
    if memory:
        row |= {f"{name} GB": call(*prefix, *arguments, watch=True) for name, prefix in prefixes.items()}
    report([row])
    return row


with scratch() as folder, ExitStack() as servers:
    os.chdir(folder)
    Path("kich.toml").write_text(KICH.read_text().replace('"studies/', f'"{data_folder().as_posix()}/studies/'))
    studies = {"kich": "kich.toml", "prad": example("prad"), "paper": example("paper")}
    embedded = {name: [*command, "-w", name] for name, command in COMMANDS.items()}
    for prefix in embedded.values():
        call(*prefix, "build", example("graph"))
    rows = []
    for name, study in studies.items():
        if "embedded" in PARTS:
            rows.append(compared(f"run {name}, embedded", embedded, "run", study, "--replace", memory=True))
        elif {"export", "stability"} & set(PARTS):
            for prefix in embedded.values():
                call(*prefix, "run", study)
        if "export" in PARTS:
            rows.append(compared(f"export {name}", embedded, "export", "--replace"))
            shutil.rmtree(f"{name}-export")
        if "stability" in PARTS and name == "kich":  # it takes minutes
            rows.append(compared(f"stability {name}", embedded, "stability", study, repeats=1))
    if "neo4j" in PARTS:
        os.environ["NEO4J_PASSWORD"], remote = "side by side", {}
        for name, command in COMMANDS.items():
            uri = servers.enter_context(neo4j_server(Path(f"{name}-neo4j")))
            remote[name] = [*command, "-w", f"{name}-neo4j", "--neo4j", uri]
            call(*remote[name], "build", example("graph"))
        for name, study in studies.items():
            rows.append(compared(f"run {name}, Neo4j", remote, "run", study, "--replace", memory=True))
    report(rows)
