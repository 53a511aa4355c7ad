"""The self-check of a run: its skill on held-out molecules, per kind, beside the simple predictors."""

from typing import Any

import numpy as np
import pandas as pd

from moda_models.arrays import Flags, Floats, Integers
from moda_models.gnn.inputs import NetworkInputs
from moda_models.skill.baselines import held_out_baselines
from moda_models.skill.states import UNTESTABLE
from moda_models.skill.verdict import hit_rates, skill, state_of


class SelfCheck:
    """Judges held-out predictions. Every array has a row per molecule of the disease network."""

    def __init__(self, inputs: NetworkInputs, kinds: "pd.Series[str]", folds: Integers) -> None:
        self._truth, self._kinds, self._held_out = inputs.values[:, 0], kinds.to_numpy(), folds >= 0
        self._cells = pd.factorize(kinds)[0] * (folds.max() + 1) + folds
        self._baselines = held_out_baselines(inputs.matrix, self._truth, folds)
        self.hit_rate = np.full(len(folds), np.nan)

    def overall(self, model: Floats, ridge: Floats, among: Flags | bool = True) -> dict[str, Any]:
        rows = self._held_out & among
        predictions = {"model": model, "ridge": ridge} | self._baselines
        return skill(self._truth[rows], {name: each[rows] for name, each in predictions.items()}, self._cells[rows])

    def per_kind(self, model: Floats, ridge: Floats, prediction: Floats, among: Flags) -> dict[str, dict[str, Any]]:
        """The verdict on each kind `among` these molecules. Also sets the `hit_rate` of their `prediction`."""
        verdicts = {}
        for kind in np.unique(self._kinds[among]):
            rows = among & (self._kinds == kind)
            result = self.overall(model, ridge, rows)
            verdicts[kind] = {"state": state_of(result)} | result
            if verdicts[kind]["state"] != UNTESTABLE:
                tested = rows & self._held_out
                self.hit_rate[rows] = hit_rates(self._truth[tested], model[tested], prediction[rows])
        return verdicts
