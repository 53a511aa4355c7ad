"""From what a user asks of a metabolic model to the expression, the conditions and the run that it concerns."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from moda_graph.pipeline.expression import group_means
from moda_graph.pipeline.flux.knockout import Knockouts, as_follow_ups, screen_gene, screen_metabolites
from moda_graph.pipeline.flux.metabolism import Metabolism
from moda_graph.pipeline.flux.prediction import PredictedFlux, predict_flux, read_expression
from moda_graph.pipeline.publishing import amend, require_amendable
from moda_graph.pipeline.study import Study, as_study
from moda_graph.stores.store import Store
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.errors import InputError
from moda_loaders.omics.study_file import Flux
from moda_loaders.settings import validate

Expression = Study | Path | str | pd.DataFrame


def flux(store: Store, given: Expression, scale: str | None, files: Mapping[str, Any]) -> PredictedFlux:
    """The capacities for a study's mRNA, or for a matrix."""
    source = _source(given)
    metabolism = _metabolism(store, source, files)
    matrix, expression = read_expression(source, scale, metabolism)
    return predict_flux(metabolism, expression, matrix.origin)


def knockout(
    store: Store,
    metabolites: Sequence[str],
    gene: str | None,
    *,
    run: RunFiles | None,
    given: Expression | None,
    scale: str | None,
    uniform: bool,
    least_loss: float,
    files: Mapping[str, Any],
) -> Knockouts:
    """Screen under each group's mean expression: the `given`, or else the run's, or else the same for every gene."""
    if bool(metabolites) == bool(gene):
        raise InputError("Name either metabolites, to find the genes that control them, or one gene to delete.")
    if not 0 < least_loss <= 1:
        raise InputError(f"The least loss cannot be {least_loss:g}; give a share above 0 and up to 1, such as 0.01.")
    if run:
        require_amendable(store, run)
    source = None if given is None else _source(given)
    metabolism = _metabolism(store, source, files)
    if uniform or (source is None and not (run and run.has_table("expression"))):
        expression = pd.DataFrame({"uniform": np.ones(len(metabolism.model.genes))})
        basis = "The caps are uniform: every gene is taken to be equally expressed."
    else:
        if source is None:
            assert run
            means, origin = run.table("expression").set_index("id"), f"The run '{run.name}'"
        else:
            matrix, linear = read_expression(source, scale, metabolism)
            means, origin = group_means(linear, matrix), Path(matrix.origin).name
        values, basis = metabolism.gene_values(means, origin)
        expression = pd.DataFrame(values, columns=means.columns)
    if gene:
        result = screen_gene(metabolism, gene, expression, least_loss)
    else:
        result = screen_metabolites(metabolism, metabolites, expression, least_loss)
    notes = [basis, *result.notes, "Losses are simulated, and depend on the model and the medium."]
    if run:
        conditions = {"inputs": metabolism.inputs, "caps": basis, "least_loss": least_loss}
        amend(store, run, as_follow_ups(result, conditions))
        notes.append(f"The result is kept with the run '{run.name}', and in the graph as CONTROLS.")
    return replace(result, notes=notes)


def _source(given: Expression) -> Study | Path | pd.DataFrame:
    if isinstance(given, str | Path):
        return as_study(given) if Path(given).suffix.lower() == ".toml" else Path(given)
    return given


def _metabolism(store: Store, source: object, files: Mapping[str, Any]) -> Metabolism:
    """A study's [flux] gives whatever is not named."""
    own = dict(source.flux or ()) if isinstance(source, Study) else {}
    return Metabolism(validate(Flux, own | {role: file for role, file in files.items() if file}, "The model"), store)
