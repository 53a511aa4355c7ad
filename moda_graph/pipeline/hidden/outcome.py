"""One stored regression, as the network takes it; and the forecasts that the two make together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from moda_graph.results.record import RegressionMade
from moda_graph.workspace.run_files import RunFiles
from moda_models.arrays import Flags, Floats, Singles
from moda_models.gnn.inputs import Signature
from moda_models.hidden.folds import Folds
from moda_models.hidden.forecast import Forecast, Observed, forecast
from moda_models.ranks import percentiles

_MOST_DEVIATIONS = 3
_BASELINES = ("random_walk", "size_random_walk", "neighbour_mean")
_OF_REGRESSION = ("omic", "contrast", "unit", "basis")
FORECAST_COLUMNS = [
    *("id", "symbol", "name", "kind", "degree", "place", "truth", "fold", "ridge", "prediction", "spread"),
    *(*_OF_REGRESSION, *_BASELINES, *Forecast._fields),
]


@dataclass(frozen=True)
class Stored:
    """Its rows are the measured molecules, and then the hidden ones that it speaks for."""

    made: RegressionMade
    arrays: dict[str, NDArray[Any]]
    molecules: pd.DataFrame  # id, symbol, name, kind, degree, and `place` in the disease network or -1
    every_block: Sequence[str]

    @cached_property
    def signature(self) -> Signature:
        arrays, values = self.arrays, self.arrays["values"]
        folds = Folds(arrays["folds"].astype(np.int64))
        contributions = np.zeros((len(self.molecules), len(self.every_block)), np.float32)
        contributions[:, self.block_columns] = arrays["contributions"]
        prediction = arrays["mean"] + contributions.sum(axis=1)
        described = [prediction, np.abs(prediction), arrays["size"], arrays["log_error"], *arrays["levels"].T]
        described += [np.log1p(self.molecules["degree"]), self.molecules["kind"] == "protein"]
        descriptors = _in_deviations(np.column_stack(described).astype(float), ~folds.set_aside)
        return Signature(values, folds, prediction, contributions, descriptors, self.molecules["place"].to_numpy())

    @property
    def block_columns(self) -> list[int]:
        return [self.every_block.index(name) for name in self.made.blocks]

    def forecasts(self, mean: Floats, scale: Floats) -> pd.DataFrame:
        """A row for each judge, with its `truth` and the baselines, and for each hidden molecule, without."""
        arrays, measured = self.arrays, len(self.arrays["values"])
        known = {"truth": arrays["values"], "true_change": arrays["changes"], "fold": arrays["folds"]}
        table = self.molecules.assign(
            mean=mean,
            scale=scale,
            ridge=self.signature.prediction,
            error=np.exp(arrays["log_error"].astype(float)),
            wavering=arrays["wavering"].astype(float),
            **{name: getattr(self.made, name) for name in _OF_REGRESSION},
        ).join(pd.DataFrame(known | {name: arrays[name] for name in _BASELINES}))
        table = table[np.append(arrays["judges"], np.ones(len(table) - measured, bool))]
        return pd.concat([self._of_kind(rows) for _, rows in table.groupby("kind")] or [table])

    def _of_kind(self, rows: pd.DataFrame) -> pd.DataFrame:
        judges = rows["truth"].notna().to_numpy()
        seen = Observed(judges, rows["truth"].to_numpy()[judges], rows["true_change"].to_numpy()[judges])
        mean, scale, error = (rows[name].to_numpy() for name in ("mean", "scale", "error"))
        rows = rows.assign(**forecast(mean, scale, error, seen)._asdict())
        # The percentile that a molecule of that size would have among the measured ones.
        sizes = np.sort(np.abs(self.arrays["values"]))
        low, middle, high = (
            np.interp(rows["size"] + step * rows["wavering"], sizes, percentiles(sizes)) for step in (-1, 0, 1)
        )
        return rows.assign(prediction=middle, spread=(high - low) / 2)


def stored_regressions(run: RunFiles) -> Iterator[Stored]:
    arrays, molecules = run.arrays("regression"), run.frame("regression_molecules").to_pandas()
    molecules["place"] = pd.Index(run.table("network")["id"]).get_indexer(pd.Index(molecules["id"]))
    every_block = sorted({name for made in run.record.regressions for name in made.blocks})
    for number, made in enumerate(run.record.regressions):
        prefix = f"{number}/"
        own = {key.removeprefix(prefix): array for key, array in arrays.items() if key.startswith(prefix)}
        yield Stored(made, own, molecules.iloc[own["molecules"]].reset_index(drop=True), every_block)


def _in_deviations(columns: Floats, usable: Flags) -> Singles:
    """About the mean of the `usable` among the first rows, and no further from it than those commonly are."""
    shown = columns[: len(usable)][usable]
    spread = np.where(shown.std(axis=0) > 1e-6, shown.std(axis=0), np.inf)
    return np.asarray(((columns - shown.mean(axis=0)) / spread).clip(-_MOST_DEVIATIONS, _MOST_DEVIATIONS) / 2, "f")
