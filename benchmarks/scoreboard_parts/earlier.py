"""The earlier method's communities and hubs, from a checkout of it in a process of its own.

That process runs this module, so it imports nothing from MODA that the checkout lacks.
"""

import logging
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
from cohorts import grouped_cohorts
from harness import build_full_graph

from moda_graph import AnalysisError, Project
from moda_graph.pipeline.stages import analyse


def earlier_results(names, checkout, cache):
    """By cohort, its disease-related `communities` and its `hubs`. Without a checkout, only those in the cache."""
    files = {name: cache / "earlier" / f"{name}.pickle" for name in names}
    if checkout and (lacking := [name for name, file in files.items() if not file.exists()]):
        sources = os.pathsep.join(str(checkout / folder) for folder in (".", "loaders", "models", "cypher"))
        subprocess.run(
            [sys.executable, "-m", __name__, cache / "earlier", *lacking],
            cwd=Path(__file__).parents[1],
            env=os.environ | {"PYTHONPATH": sources},
            check=True,
        )
    return {name: pd.read_pickle(file) for name, file in files.items() if file.exists()}


def _found(study, store):
    try:
        files = analyse(study, store)
    except AnalysisError as error:
        print(f"The earlier method stopped on {study.name}: {error}", file=sys.stderr)
        return {
            "communities": pd.DataFrame(columns=["contrast", "direction", "members"]),
            "hubs": pd.DataFrame(columns=["id", "kind"]),
        }
    return {
        "communities": files.table("communities").query("disease_related"),
        "hubs": files.table("scores").query("hub"),
    }


def _fill_cache(folder, names):
    build_full_graph(folder / "workspace")
    with Project(folder / "workspace", neo4j="") as project:
        for study in grouped_cohorts():
            if study.name in names:
                pd.to_pickle(_found(study, project.store), folder / f"{study.name}.pickle")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    _fill_cache(Path(sys.argv[1]), sys.argv[2:])
