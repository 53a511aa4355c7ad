"""How much of a run's result survives other patients, other random seeds and other settings."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import count, islice
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
import pandas as pd

from moda_graph.pipeline import stages
from moda_graph.pipeline.compare import hub_ids, jaccard
from moda_graph.pipeline.jobs import with_stores
from moda_graph.pipeline.prepare import reading_once
from moda_graph.pipeline.provenance import require_same_graph
from moda_graph.pipeline.repeating import fifths, hubs_so_far, last_stage_for_measured_hubs
from moda_graph.pipeline.study import Study
from moda_graph.stores.store import Store
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.errors import InputError
from moda_loaders.omics.matrix import read_omics
from moda_models.errors import AnalysisError

_VARIED = ("patients", "random_seeds", "settings")


class _Trial(NamedTuple):
    varied: str
    change: str
    analyse: Callable[[Store], RunFiles]


def assess(run: RunFiles, study: Study, store: Store, resamples: int, seeds: int) -> dict[str, pd.DataFrame]:
    """`stability`, each hub's share of the trials in which it is one again, and `sensitivity`, a row per trial.

    A trial that fails, for want of patients say, has found no hub and counts against every one.
    """
    require_same_graph(run, store)
    trials, hubs, rows = list(_trials(run, study, resamples, seeds)), hub_ids(run), []
    found: dict[str, list[set[str]]] = {each: [] for each in _VARIED}
    occasion = uuid4().hex
    jobs = [partial(_outcome, trial.analyse, occasion) for trial in trials]
    outcomes = with_stores(store, "Repeating the analysis", jobs)
    for (facts, theirs), trial in zip(outcomes, trials, strict=True):
        rows.append(facts | trial._asdict() | {"hubs": len(theirs), "jaccard": jaccard(hubs, theirs)})
        found[trial.varied].append(theirs)
    stability = run.table("hubs")[["id", "symbol", "name", "score", "measured", "grade"]]
    for varied, sets in found.items():
        stability[varied] = [np.mean([hub in each for each in sets]) if sets else np.nan for hub in stability["id"]]
    columns = ["varied", "change", "molecules", "disease_related", "hubs", "jaccard", "stopped"]
    return {"stability": stability, "sensitivity": pd.DataFrame(rows, columns=columns)}


def _outcome(analyse: Callable[[Store], RunFiles], occasion: str, store: Store) -> tuple[dict[str, Any], set[str]]:
    try:
        with reading_once(occasion):
            run = analyse(store)
    except (AnalysisError, InputError) as error:
        return {"stopped": str(error)}, set()
    found = {"disease_related": run.table("measured_communities")["disease_related"].sum()}
    return found | (dict(run.record.network) if "extract" in run.record.stages else {}), hubs_so_far(run, causes=True)


def _trials(run: RunFiles, study: Study, resamples: int, seeds: int) -> Iterator[_Trial]:
    until = None if run.record.results.hidden_hubs else last_stage_for_measured_hubs(study)
    analyse = partial(stages.analyse, until=until)
    if study.samples and resamples:
        samples = read_omics(study.samples, study.omics)[0].samples
        # Without replacement: a patient drawn twice would make every test look surer than it is.
        parts = (part for seed in count(study.random_seed) for part in fifths(samples, seed))
        for part in islice(parts, resamples):
            yield _Trial("patients", f"without {len(part)} patients", partial(analyse, study, without=part))
    for seed in ((study.random_seed + step) % 2**32 for step in range(1, seeds + 1)):
        reseeded = study.model_copy(update={"random_seed": seed})
        yield _Trial("random_seeds", f"random_seed = {seed}", partial(analyse, reseeded))
    hops, degree, clique = study.network.hops, study.network.max_degree, study.communities.clique_size
    for stage, setting, values in (
        ("extract", "hops", {hops - 1, hops + 1} - {0, 11}),
        ("extract", "max_degree", {degree // 2, degree * 2} - {0}),
        ("detect", "clique_size", {clique - 1, clique + 1} - {2, 11}),
    ):
        for value in sorted(values):
            yield _Trial("settings", f"{setting} = {value}", partial(_changed, run, stage, {setting: value}))


def _changed(run: RunFiles, first: str, changes: dict[str, int], store: Store) -> RunFiles:
    return stages.advance(stages.repeat(run.copy(), first, store, changes), store)
