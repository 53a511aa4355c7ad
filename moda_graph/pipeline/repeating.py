"""Repeating a run's analysis on some of its patients, or with other settings. Nothing is published."""

from pathlib import Path

import numpy as np
import pandas as pd

from moda_graph.pipeline.provenance import new_run
from moda_graph.pipeline.sets.leaders import measured_hubs, upstream_hubs
from moda_graph.pipeline.study import AnalysisSettings, Study, as_study
from moda_graph.results.catalogue import STUDY_FILE
from moda_graph.stores.store import Store
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.errors import InputError, some_of
from moda_loaders.settings import validate
from moda_models.importance.learners import patient_folds


def study_of_run(run: RunFiles, given: Study | Path | str | None, store: Store) -> Study:
    """The run's study with the run's own settings, which its stages may have changed. Its data must be the run's.

    Unless it is `given`, it is read from where it was when the run was made.
    """
    if given is None:
        given = store.workspace.path / run.contents.get(STUDY_FILE, b"").decode()
        if not given.is_file():
            raise InputError(
                f"The study file of the run '{run.name}' is needed, and is not known or has moved; name it "
                "(--discovery for `moda validate`)."
            )
    study = as_study(given)
    settings = run.record.settings
    own = {section: value for section, value in settings if section in AnalysisSettings.model_fields}
    own |= {"name": run.name, "random_seed": run.record.random_seed, "borrow": settings.borrow or ()}
    study = validate(Study, dict(study) | own, f"The run '{run.name}'")
    fresh = new_run(study, store).record
    now, used = ({role: each.sha256 for role, each in record.inputs.items()} for record in (fresh, run.record))
    differing = [role for role in now | used if now.get(role) != used.get(role)]
    differing += [
        each
        for each in ("samples", "omics", "results", "flux")
        if getattr(fresh.settings, each) != getattr(settings, each)
    ]
    if differing:
        raise InputError(
            f"The study differs from the run '{run.name}' in {some_of(dict.fromkeys(differing))}; give the study "
            "file that the run was made from, or run it again."
        )
    return study


def last_stage_for_measured_hubs(study: Study) -> str | None:
    """Under overlap weights the network and the model have no part in them, so a repeat can stop early."""
    return "score" if study.communities.weights == "overlap" else None


def hubs_so_far(run: RunFiles, *, causes: bool) -> set[str]:
    """The hubs of a finished run, or all but the hidden ones of a run that stopped after its communities."""
    settings = run.record.settings.communities
    upstream = set(upstream_hubs(run.optional_table("upstream"), settings)["id"])
    if run.has_table("hubs"):
        others = set(run.table("hubs")["id"])
    else:
        others = set(measured_hubs(run.table("measured_communities"), settings)["id"])
    return others | upstream if causes else others - upstream


def fifths(samples: pd.DataFrame, random_seed: int) -> list[list[str]]:
    """The patients in five parts, each with its share of every group."""
    names, patients = np.unique(samples["patient"].to_numpy(str), return_inverse=True)
    groups = np.unique(samples["group"].to_numpy(str), return_inverse=True)[1]
    return [names[np.unique(patients[fold])].tolist() for fold in patient_folds(patients, groups, random_seed)]
