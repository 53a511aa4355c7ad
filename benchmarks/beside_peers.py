"""`moda run` on KICH, beside PyDESeq2, GSEApy and decoupler at their defaults, with the graph's sets and regulons.

The argument is a Python that has those three. Each side starts from the files, in a new process; they take turns.
"""

import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
from cohorts import named
from harness import MODA, measure, real_project, report, scratch, timed, write_kich_study
from scoreboard_parts.sets import graph_sets

from moda_graph.pipeline.snapshot import snapshot_of

TURNS = 3
REGULONS = """MATCH (factor:Molecule)-[link:REGULATES]->(gene:Molecule)
RETURN factor.symbol AS source, gene.symbol AS target, coalesce(link.sign, 1) AS weight"""


def write_knowledge(project, folder):
    snapshot = snapshot_of(project.store)
    symbols = pd.Series(snapshot.labels, snapshot.ids)
    lines = ("\t".join([name, "", *symbols[members]]) + "\n" for name, members in graph_sets(project.store).items())
    (folder / "sets.gmt").write_text("".join(lines))
    project.query(REGULONS).drop_duplicates(["source", "target"]).to_csv(folder / "regulons.csv", index=False)
    return folder / "sets.gmt", folder / "regulons.csv"


def turn(workspace, study, usual_tools):
    ours = measure(*MODA, "-w", workspace, "run", study, "--replace")[0]
    printed, theirs = timed(subprocess.check_output, usual_tools, text=True)
    return {"MODA": ours, "all three": theirs} | json.loads(printed.splitlines()[-1])


with scratch() as name:
    folder = Path(name)
    with real_project(folder / "workspace") as project:
        knowledge = write_knowledge(project, folder)
    study = write_kich_study(folder)
    counts = named("tcga-kich")[0].omics["mrna"].file
    command = [sys.argv[1], Path(__file__).with_name("usual_tools.py"), counts["tumour"], counts["normal"], *knowledge]
    medians = pd.DataFrame(turn(folder / "workspace", study, command) for _ in range(TURNS)).median()
    report([dict(medians) | {"ratio": medians["all three"] / medians["MODA"]}])
