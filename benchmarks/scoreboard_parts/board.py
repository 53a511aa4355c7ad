"""The cohorts under study, and every method's results on them. Each result is worked out when it is first needed."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd
from harness import in_parallel

from moda_graph import AnalysisError, Project, Run, Study
from moda_graph.pipeline.stages import analyse
from scoreboard_parts.earlier import earlier_results
from scoreboard_parts.peers import peer_results
from scoreboard_parts.sets import graph_sets

GRADED = ("finding", "changed")


@dataclass(frozen=True)
class Found:
    """MODA's results on one cohort."""

    designs: list
    effects: pd.DataFrame
    processes: pd.DataFrame
    process_tests: pd.DataFrame
    communities: pd.DataFrame
    hubs: pd.DataFrame


@dataclass
class Board:
    project: Project
    cohorts: dict[str, Study]
    cache: Path
    earlier_checkout: Path | None
    accept_stale: bool
    _found: dict[str, Found | None] = field(default_factory=dict)

    @cached_property
    def sets(self):
        return graph_sets(self.project.store)

    def moda(self, names):
        """By cohort, without those whose runs stopped."""
        lacking = [name for name in dict.fromkeys(names) if name not in self._found]
        if lacking:
            results = in_parallel(_run, self.project.path, [self.cohorts[name] for name in lacking])
            self._found |= dict(zip(lacking, results, strict=True))
        return {name: self._found[name] for name in names if self._found[name]}

    def earlier(self, names):
        return earlier_results(names, self.earlier_checkout, self.cache)

    def peers(self, names):
        store, stale = self.project.store, self.accept_stale
        return {
            name: peer_results(self.cohorts[name], store, self.sets, self.cache, accept_stale=stale) for name in names
        }


def graded(table):
    return table[table["grade"].isin(GRADED)]


def _run(store, study):
    try:
        files = analyse(study, store)
    except AnalysisError as error:
        print(f"MODA stopped on {study.name}: {error}", flush=True)
        return None
    tables = map(files.table, ("effects", "processes", "process_tests", "communities"))
    return Found(files.record.contrasts, *tables, Run(files, store).hubs)
