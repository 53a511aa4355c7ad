"""Cross-validation of a run on its own cohort, with the whole selection redone in each fold."""

from collections import Counter
from contextlib import suppress
from functools import partial

import numpy as np
import pandas as pd

from moda_graph.pipeline import stages
from moda_graph.pipeline.jobs import with_stores
from moda_graph.pipeline.mapping import resolver_for
from moda_graph.pipeline.provenance import new_run, require_same_graph
from moda_graph.pipeline.repeating import fifths, hubs_so_far, last_stage_for_measured_hubs
from moda_graph.pipeline.study import Study
from moda_graph.pipeline.validation.cohort import Cohort
from moda_graph.pipeline.validation.directions import for_panels, with_grades
from moda_graph.pipeline.validation.result import (
    LEAST_DETECTABLE,
    MEASURED,
    NESTED,
    RANDOM,
    RANDOM_PANELS,
    SEEDS,
    Trial,
    Validation,
    conclude,
)
from moda_graph.stores.store import Store
from moda_graph.workspace.run_files import RunFiles
from moda_models.arrays import Floats
from moda_models.errors import AnalysisError
from moda_models.panels.baselines import baseline_panels
from moda_models.panels.classifier import classify


def validate_nested(run: RunFiles, study: Study, store: Store, seeds_lead: bool) -> Validation:
    """Hidden hubs have no values in this cohort, so the panel is of measured ones.

    A fold in which a panel has too few molecules still counts: its patients get even chances.
    """
    require_same_graph(run, store)
    cohort, seed = Cohort.read(study, resolver_for(store)), study.random_seed
    patients, folds = cohort.patients(cohort.own_classes), fifths(cohort.samples, seed)
    values, rng = patients.values, np.random.default_rng(seed)
    selections = list(with_stores(store, "Repeating the selection", [partial(_select, study, fold) for fold in folds]))
    trial = Trial(NESTED, list(cohort.own_classes), patients.classes, patients.classes)
    sizes: dict[str, list[int]] = {}
    chances: dict[str | int, Floats] = {}
    for fold, selection in zip(folds, selections, strict=True):
        panels: dict[str | int, list[str]] = {}
        for name in (SEEDS, MEASURED) if seeds_lead else (MEASURED, SEEDS):
            ids = [each for each in selection[name] if each in values]
            panels[name] = ids if len(ids) >= LEAST_DETECTABLE else []
        size = min(next(filter(None, map(len, panels.values())), study.seeds.limit), values.shape[1])
        unseen = patients.names.isin(fold)
        known, classes = values[~unseen], patients.classes[~unseen]
        picks = baseline_panels(known.to_numpy(), classes, size, seed)
        panels |= {name: list(values.columns[columns]) for name, columns in picks.items()}
        panels |= {draw: list(rng.choice(values.columns, size, replace=False)) for draw in range(RANDOM_PANELS)}
        for key, ids in panels.items():
            found = classify(known[ids].to_numpy(), classes, values.loc[unseen, ids].to_numpy())
            chances.setdefault(key, np.zeros((len(values), found.shape[1])))[unseen] = found
            sizes.setdefault(key if isinstance(key, str) else RANDOM, []).append(len(ids))
    trial.chances = {key: each for key, each in chances.items() if isinstance(key, str)}
    trial.random = [chances[draw] for draw in range(RANDOM_PANELS)]
    trial.sizes = {name: int(np.median(each)) for name, each in sizes.items()}
    notes = [
        f"In {empty} of {len(folds)} folds the panel '{name}' had under {LEAST_DETECTABLE} molecules, "
        "and so gave every patient even chances."
        for name in (MEASURED, SEEDS)
        if (empty := sizes[name].count(0))
    ]
    counts = Counter(hub for selection in selections for hub in selection[MEASURED])
    hubs = with_grades(run, for_panels(run).query("hub"))
    return conclude(
        NESTED, [trial], hubs.assign(folds=pd.Series([counts[each] for each in hubs["id"]], dtype=int)), notes
    )


def _select(study: Study, without: list[str], store: Store) -> dict[str, list[str]]:
    """The seeds and the hubs of the analysis without these patients, as far as it gets."""
    run = new_run(study, store)
    with suppress(AnalysisError):
        stages.advance(run, store, study=study, without=without, until=last_stage_for_measured_hubs(study))
    if "score" not in run.record.stages:
        return {SEEDS: [], MEASURED: []}
    return {SEEDS: list(run.table("measured").query("seed")["id"]), MEASURED: sorted(hubs_so_far(run, causes=False))}
