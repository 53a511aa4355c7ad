"""Each sample's capacity to make each metabolite."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from moda_graph.pipeline.expression import linear_expression
from moda_graph.pipeline.flux.metabolism import Metabolism
from moda_graph.pipeline.jobs import resumable
from moda_graph.pipeline.prepare import map_features
from moda_graph.pipeline.quality import read_controlled
from moda_graph.pipeline.study import Study
from moda_graph.progress import progress
from moda_loaders.errors import InputError
from moda_loaders.omics.matrix import Matrix, read_matrix
from moda_loaders.omics.scales import check_scale
from moda_loaders.omics.study_file import Omic
from moda_loaders.settings import validate
from moda_models.arrays import Floats

USABLE, ZERO, UNBOUNDED, DUPLICATE = "usable", "zero", "unbounded", "duplicate"
_TARGETS_PER_PART = 24


@dataclass(frozen=True)
class PredictedFlux:
    """Each sample's capacity to produce each metabolite, as `Project.flux` gives it.

    The values are in relative units. They are predictions from expression, and not concentrations.

    Attributes:
        metabolites: A row per metabolite, with the columns `id`, `symbol`, `name`, `model_id`, `status` and
            `duplicate_of`. The [`status`](../flux.md#method) is `usable`, `zero` (it cannot be made), `unbounded` (no
            gene limits it) or `duplicate` (it is proportional to the metabolite in `duplicate_of`).
        values: The capacities, with the same rows and a column per sample. They are NaN for an unbounded metabolite.
        notes: Sentences on how many of the model's genes were measured, and how many metabolites have each status.

    Examples:
        >>> flux = project.flux("study.toml")
        >>> flux.values[flux.metabolites["status"] == "usable"]
    """

    metabolites: pd.DataFrame
    values: pd.DataFrame
    notes: list[str]

    @property
    def table(self) -> pd.DataFrame:
        """The columns of `metabolites` and of `values` in one table.

        Examples:
            >>> flux.table.to_csv("flux.csv", index=False)
        """
        return pd.concat([self.metabolites, self.values], axis=1)

    def __repr__(self) -> str:
        return "\n".join(self.notes)


def read_expression(
    source: Study | Path | pd.DataFrame, scale: str | None, metabolism: Metabolism
) -> tuple[Matrix, pd.DataFrame]:
    """The mRNA of a study, or a bare matrix on this `scale`; and its linear expression."""
    if isinstance(source, Study):
        if not (source.samples and (omic := source.omics.get("mrna"))):
            raise InputError(f"The study '{source.name}' has no expression; add [samples] and [omics.mrna].")
        matrix = read_controlled(source.samples, {"mrna": omic})[1]["mrna"]
    elif scale is None:
        raise InputError("A matrix does not say what its values are; give its scale: counts, linear, log2 or log10.")
    else:
        matrix = read_matrix("mrna", omic := validate(Omic, {"file": source, "scale": scale}, "The expression"))
        check_scale(matrix.values, omic.scale, f"{matrix.origin}: the scale")
    return matrix, linear_expression(matrix, omic.scale, map_features("mrna", omic, matrix, metabolism.resolver))


def predict_flux(metabolism: Metabolism, expression: pd.DataFrame, origin: str) -> PredictedFlux:
    """Of metabolites whose capacities are proportional, the best connected is usable and the rest are duplicates."""
    from moda_models.flux.capacity import first_alike

    genes, coverage = metabolism.gene_values(expression, Path(origin).name)
    values = capacities_under(metabolism, metabolism.network.caps(genes))
    require_production(metabolism, values)
    table = metabolism.targets.reset_index(drop=True)
    status = np.select([np.isinf(values[:, 0]), values.max(axis=1) == 0], [UNBOUNDED, ZERO], USABLE).astype(object)
    rows = table[status == USABLE].sort_values("degree", ascending=False, kind="stable").index.to_numpy()
    first = rows[first_alike(values[rows])]
    status[rows[first != rows]] = DUPLICATE
    original = pd.Series(table["name"].to_numpy()[first], rows)[first != rows]
    counts = ", ".join(f"{np.sum(status == each):,} {each}" for each in (USABLE, DUPLICATE, ZERO, UNBOUNDED))
    return PredictedFlux(
        table.drop(columns="degree").assign(status=status, duplicate_of=original),
        pd.DataFrame(np.where(np.isinf(values), np.nan, values), columns=expression.columns),
        [
            coverage,
            f"Flux is predicted production capacity, not a measurement. Of {len(table):,} metabolites: {counts}.",
        ],
    )


def capacities_under(metabolism: Metabolism, caps: Floats) -> Floats:
    """The model's `targets` x samples."""
    from moda_models.flux.capacity import capacities
    from moda_models.flux.compression import compress

    with progress("Reducing the metabolic model"):
        network = compress(metabolism.network, caps, metabolism.targets.index.to_numpy())
    distinct = sorted(set(network.drains))
    parts = [
        (network, distinct[first : first + _TARGETS_PER_PART]) for first in range(0, len(distinct), _TARGETS_PER_PART)
    ]
    values = np.vstack(resumable(metabolism.store.workspace, "Predicting flux", capacities, parts))
    return values[[distinct.index(each) for each in network.drains]]


def require_production(metabolism: Metabolism, values: Floats) -> None:
    """Refuse a medium on which the model makes nothing that depends on a gene."""
    if not (np.isfinite(values) & (values > 0)).any():
        raise InputError(
            f"{metabolism.medium}: the medium is infeasible; on it {metabolism.path.name} makes no metabolite through "
            "any capped reaction. Add what cells need: water, protons, oxygen, phosphate, a sugar and amino acids."
        )
