"""Kills, a stopped server, a full disk and two commands at once, on the demo. Any torn state stops it with an error.

`python faults.py [FOLDER [KILLS]]`: the folder is an empty file system of about 200 MB, which is filled to the brim.
Each command is killed so many times, by default 20.
"""

import os
import random
import shutil
import sys
import time
from collections import Counter
from itertools import product
from pathlib import Path

import psutil
from harness import neo4j_server, scratch

from moda_graph import Project
from moda_graph.demo import run_demo

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from interruption import Trials, failing_clearly, killed_at

KILLS = int(sys.argv[2]) if sys.argv[2:] else 20
RNG = random.Random(0)


def moments(count):
    """Half anywhere, and half in the last quarter, where most commands write."""
    return [RNG.uniform(0.75 * (number % 2), 1) for number in RNG.sample(range(count), count)]


def server_killed_at(share, server):
    def cut(start, seconds):
        command = start()
        time.sleep(share * seconds)
        (process := psutil.Process(server.status().pid)).kill()
        process.wait()
        failing_clearly(command)
        server.start()

    return cut


def disk_with(room, folder):
    def cut(start, _):
        with (folder / "filling").open("wb") as filling:
            os.posix_fallocate(filling.fileno(), 0, shutil.disk_usage(folder).free - room)
        failing_clearly(start())
        (folder / "filling").unlink()

    return cut


def harm(demo, folder, uri, small_disk):
    store, workspace = "Neo4j" if uri else "embedded", small_disk / "workspace" if small_disk else None
    trials, names = Trials(demo, folder, uri, workspace), ["build", "run", "publish", "flux", *["push"] * bool(uri)]

    def show(fault, name, cuts):
        print(store, fault, name, dict(Counter(trials.cut_short(name, cuts))), sep="\t", flush=True)

    for jobs in product([("build", 0), ("publish", 0)], [("build", 1), ("publish", 1)]):
        print(store, "at once", jobs, f"{trials.together(*jobs)} refused", sep="\t", flush=True)
    for name in names:
        show("kill", name, map(killed_at, moments(KILLS)))
        if small_disk and name != "push":
            rooms = [0, 100_000, 3_000_000, 8_000_000]
            show("full disk", name, [disk_with(room, small_disk) for room in rooms])
        if uri and name in ("build", "publish", "push"):
            server = Project(folder.parent / "server").server
            show("server killed", name, [server_killed_at(share, server) for share in (0.35, 0.6, 0.85)])
    shutil.rmtree(trials.workspace)


if __name__ == "__main__":
    disk = Path(sys.argv[1]) if sys.argv[1:] else None
    os.environ["NEO4J_PASSWORD"] = os.urandom(12).hex()
    with scratch() as root, Project(Path(root, "demo"), neo4j="") as project:
        demo = run_demo(project)
        harm(demo, Path(root, "embedded"), "", disk)
        with neo4j_server(Path(root, "server")) as address:
            harm(demo, Path(root, "neo4j"), address, disk)
