"""Effects and processes on KICH, beside limma-voom with camera and fry. Each runs in a new process, from the files."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
from cohorts import named
from harness import report, scratch, timed

from moda_graph import Project
from scoreboard_parts.sets import testable_sets

COHORT, TURNS = "tcga-kich", 3


def speed(board, names):
    """Seconds for effects and processes on KICH: the median of three turns"""
    if COHORT not in names:
        return
    study = board.cohorts[COHORT]
    mapping = board.project.check(study).mapping.dropna(subset="id")
    feature_of = dict(zip(mapping["id"], mapping["feature"], strict=True))
    sets = testable_sets(board.sets, feature_of)
    with scratch() as folder:
        (listed := Path(folder, "sets.tsv")).write_text(
            "".join("\t".join(map(feature_of.get, members)) + "\n" for members in sets.values())
        )
        commands = {
            "MODA": [sys.executable, "-m", __name__, board.project.path.resolve()],
            "limma": ["Rscript", Path(__file__).with_suffix(".R"), *study.omics["mrna"].file.values(), listed],
        }
        turns = [{"method": name} | _seconds(command) for _ in range(TURNS) for name, command in commands.items()]
    table = pd.DataFrame(turns).groupby("method").median()
    table.loc["ratio"] = table.loc["MODA"] / table.loc["limma"]
    print(f"{len(sets):,} sets")
    report(table.reset_index())


def _seconds(command):
    printed, seconds = timed(subprocess.check_output, command, cwd=Path(__file__).parents[1], text=True)
    return {"after start-up": float(printed.split()[-1]), "whole process": seconds}


def _effects_and_processes(workspace, study):
    with Project(workspace, neo4j="") as project:
        result = project.analyse_sets(study)
        return result.effects, result.processes


if __name__ == "__main__":
    print(timed(_effects_and_processes, sys.argv[1], *named(COHORT))[1])
