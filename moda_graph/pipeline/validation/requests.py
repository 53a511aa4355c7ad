"""From what a user asks to validate, to the studies that it takes and the files that it leaves."""

from pathlib import Path

import pandas as pd

from moda_graph.pipeline.mapping import resolver_for
from moda_graph.pipeline.publishing import amend
from moda_graph.pipeline.repeating import study_of_run
from moda_graph.pipeline.study import Study, as_study
from moda_graph.pipeline.validation.external import Request, validate_on
from moda_graph.pipeline.validation.nested import validate_nested
from moda_graph.pipeline.validation.result import Validation
from moda_graph.progress import progress
from moda_graph.stores.store import Store
from moda_graph.views.figures.follow_ups import curves
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.errors import InputError
from moda_loaders.omics.inputs import describe

__all__ = ["Request", "validate"]


def validate(
    run: RunFiles, store: Store, other: Study | Path | str | None, own: Study | Path | str | None, request: Request
) -> tuple[RunFiles, Validation]:
    """The run with the validation among its files, and that validation."""
    store.require_published(run)
    discovery, inputs = study_of_run(run, own, store) if run.record["contrasts"] else None, {}
    if other is not None:
        study = as_study(other)
        inputs = {role: describe(source) for role, source in study.inputs().items()}
        with progress("Validating"):
            validation = validate_on(run, discovery, study, request, resolver_for(store))
    elif discovery is None:
        raise InputError(f"The run '{run.name}' has no samples to cross-validate on; name another cohort's study file.")
    elif request.panels or request.covariates or request.match:
        raise InputError("Panels, covariates and matches apply to another cohort; name its study file.")
    else:
        validation = validate_nested(run, discovery, store, request.seeds)
    conditions: dict[str, object] = {"inputs": inputs, "match": list(request.match)}
    return amend(store, run, lambda current: _keep(current, validation, conditions)), validation


def _keep(run: RunFiles, validation: Validation, conditions: dict[str, object]) -> None:
    """Add its tables and figure, in place of earlier ones for that cohort. No patient's prediction is kept."""
    run.replace_rows("validation", "cohort", [validation.cohort], validation.table.assign(cohort=validation.cohort))
    molecules = validation.molecules.assign(cohort=validation.cohort)
    run.replace_rows("validation_molecules", "cohort", [validation.cohort], molecules)
    points = pd.concat(trial.curves() for trial in validation.trials).assign(cohort=validation.cohort)
    run.replace_rows("validation_curves", "cohort", [validation.cohort], points)
    run.contents[validation.figure_name] = curves(points).render()
    run.record["validations"] = run.record.get("validations", {}) | {
        validation.cohort: conditions | {"notes": validation.notes}
    }
