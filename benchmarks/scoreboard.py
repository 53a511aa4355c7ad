"""Does MODA find the biology? Every real cohort with groups, beside the earlier method, limma and GSEApy.

It needs GSEApy and decoupler (`pip install gseapy==1.3.1 decoupler==2.2.0`), and `Rscript` with limma and edgeR.
The half of the diseases that the method was developed on is reported apart from the half that was held out.
"""

import argparse
import logging
from functools import partial
from pathlib import Path

from cohorts import DISEASE_OF, grouped_cohorts, half_of
from harness import build_full_graph, scratch
from scoreboard_parts import enzymes, regulators
from scoreboard_parts.board import Board
from scoreboard_parts.false_findings import false_findings
from scoreboard_parts.findings import findings
from scoreboard_parts.replication import replication
from scoreboard_parts.specificity import specificity
from scoreboard_parts.speed import speed
from scoreboard_parts.targets import targets
from scoreboard_parts.textbook import textbook

from moda_graph import Project

HALVES = ("development", "held-out")
PARTS = {
    part.__name__.replace("_", "-"): part
    for part in (findings, textbook, replication, targets, specificity, speed, false_findings)
}
# These run once, since they do not follow the halves of the diseases.
OF_CAUSES = {part.__name__.replace("_", "-"): part for part in (*regulators.PARTS, *enzymes.PARTS)}
PARTS |= OF_CAUSES


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--half", choices=HALVES, help="by default both")
    parser.add_argument("--cohort", action="append", choices=DISEASE_OF, metavar="NAME", help="only this; repeatable")
    parser.add_argument("--workspace", type=Path, help="the graph is built here, unless it already has one")
    parser.add_argument("--cache", type=Path, help="a folder that keeps the peers' and the earlier method's results")
    parser.add_argument("--accept-stale", action="store_true", help="use cached peers even if their inputs changed")
    parser.add_argument("--earlier", type=Path, help="a checkout of the earlier method, commit c566290")
    parser.add_argument("--runs", type=int, default=400, help="of each kind, for false-findings; by default 400")
    arguments = parser.parse_args()
    if unknown := [part for part in arguments.parts if part not in PARTS]:
        parser.error(f"there is no part '{unknown[0]}'; choose from {', '.join(PARTS)}")
    return arguments


def show(board, part, names, half, runs):
    function = PARTS[part]
    print(f"## {part}, {half}\n{function.__doc__}.\n", flush=True)
    (partial(function, runs=runs) if function is false_findings else function)(board, names)


def main(arguments, folder):
    workspace, cache = arguments.workspace or folder / "workspace", (arguments.cache or folder / "cache").resolve()
    build_full_graph(workspace)
    cohorts = {study.name: study for study in grouped_cohorts() if study.name in (arguments.cohort or DISEASE_OF)}
    parts = arguments.parts or list(PARTS)
    with Project(workspace, neo4j="") as project:
        board = Board(
            project, cohorts, cache, arguments.earlier and arguments.earlier.resolve(), arguments.accept_stale
        )
        for part in (each for each in parts if each in OF_CAUSES):
            print(f"## {part}\n{PARTS[part].__doc__}.\n", flush=True)
            PARTS[part](board)
        parts = [part for part in parts if part not in OF_CAUSES]
        for half in [arguments.half] if arguments.half else HALVES:
            names = [name for name in cohorts if half_of(name) == half]
            for part in parts if names else ():
                show(board, part, names, half, arguments.runs)
        if not arguments.half and "specificity" in parts:
            show(board, "specificity", list(cohorts), "both halves", arguments.runs)


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    with scratch() as temporary:
        main(parse_arguments(), Path(temporary))
