"""From what a user asks to validate, to the studies that it takes and the files that it leaves."""

from pathlib import Path

import pandas as pd

from moda_graph.pipeline.mapping import resolver_for
from moda_graph.pipeline.publishing import amend, require_amendable
from moda_graph.pipeline.repeating import study_of_run
from moda_graph.pipeline.study import Study, as_study
from moda_graph.pipeline.validation.external import Request, validate_on
from moda_graph.pipeline.validation.nested import validate_nested
from moda_graph.pipeline.validation.result import Validation
from moda_graph.progress import progress
from moda_graph.stores.store import Store
from moda_graph.views.figures.follow_ups import curves, survival_curves
from moda_graph.workspace.follow_ups import VALIDATION, FollowUp
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.errors import InputError
from moda_loaders.omics.inputs import describe

__all__ = ["Request", "validate"]


def validate(
    run: RunFiles, store: Store, other: Study | Path | str | None, own: Study | Path | str | None, request: Request
) -> tuple[RunFiles, Validation]:
    """The run with the validation among its files, and that validation."""
    require_amendable(store, run)
    discovery, inputs = study_of_run(run, own, store) if run.record.contrasts else None, {}
    if other is not None:
        study = as_study(other)
        inputs = {role: describe(source) for role, source in study.inputs().items()}
        with progress("Validating"):
            validation = validate_on(run, discovery, study, request, resolver_for(store))
    elif not (discovery and discovery.samples and discovery.samples.contrasts):
        raise InputError(
            f"The run '{run.name}' has no groups of samples to cross-validate on; name another cohort's study file."
        )
    elif request.panels or request.covariates or request.match:
        raise InputError("Panels, covariates and matches apply to another cohort; name its study file.")
    else:
        validation = validate_nested(run, discovery, store, request.seeds)
    conditions = {"inputs": inputs, "match": list(request.match), "seeds": request.seeds, "notes": validation.notes}
    return amend(store, run, [_as_follow_up(validation, conditions)]), validation


def _as_follow_up(validation: Validation, conditions: dict[str, object]) -> FollowUp:
    """Its tables and figure. No patient's prediction is kept."""
    tables, cohort = {"validation_molecules": validation.molecules}, validation.cohort
    figure = None
    if len(validation.findings):
        tables["validation_findings"] = validation.findings
    if validation.trials:
        points = pd.concat(trial.curves() for trial in validation.trials).assign(cohort=cohort)
        tables |= {"validation": validation.panels, "validation_curves": points}
        figure = curves(points)
    if len(validation.survival):
        tables["validation_survival"] = validation.survival
        figure = survival_curves(validation.survival.assign(cohort=cohort))
    return FollowUp(VALIDATION, cohort, conditions, tables, figure.render() if figure else None)
