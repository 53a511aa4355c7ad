"""The outcome of a validation, and the table that it is read by."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from moda_graph.workspace.follow_ups import figure_name
from moda_models.arrays import Floats, Integers
from moda_models.panels.auc import auc_interval, delong_test
from moda_models.panels.classifier import CROSS_VALIDATION_VARIANCE, measures

FROZEN, WITHIN, NESTED = "frozen", "cross-validated", "nested"
HUBS, MEASURED, HIDDEN, SEEDS, RANDOM = "measured + hidden", "measured only", "hidden only", "seeds", "random"
RANDOM_PANELS = 40
LEAST_DETECTABLE = 3
_BINS = 5
_MEANINGS = {
    FROZEN: "a classifier fitted on the discovery cohort and applied unchanged",
    WITHIN: "the panel is fixed, and a classifier is fitted and cross-validated within the new cohort",
    NESTED: "the whole selection is redone without each fifth of the patients, who are then classified",
}


@dataclass
class Trial:
    """Every panel's predictions for the same patients in one mode. The others are tested against the first."""

    mode: str
    class_names: list[str]
    classes: Integers
    fitted_on: Integers  # the classes of the patients that the classifiers learned from
    chances: dict[str, Floats] = field(default_factory=dict)
    sizes: dict[str, int] = field(default_factory=dict)
    random: list[Floats] = field(default_factory=list)

    def rows(self) -> list[dict[str, object]]:
        """The random panels are one row: their median, and the range of the middle 95% of them."""
        factor, lead = 1 if self.mode == FROZEN else CROSS_VALIDATION_VARIANCE, next(iter(self.chances))
        rows = []
        for panel, chances in self.chances.items():
            auc, low, high = auc_interval(self.classes, chances, factor)
            p_value = np.nan if panel == lead else delong_test(self.classes, self.chances[lead], chances, factor)
            row = {"panel": panel, "mode": self.mode, "size": self.sizes[panel], "auc": auc, "auc_low": low}
            rows.append(row | {"auc_high": high, "p_delong": p_value} | measures(self.classes, chances, self.fitted_on))
        areas = np.quantile([auc_interval(self.classes, each)[0] for each in self.random], [0.5, 0.025, 0.975])
        typical = pd.DataFrame(measures(self.classes, each, self.fitted_on) for each in self.random).median()
        row = {"panel": RANDOM, "mode": self.mode, "size": self.sizes[RANDOM]}
        return [*rows, row | dict(zip(("auc", "auc_low", "auc_high"), areas, strict=True)) | dict(typical)]

    def curves(self) -> pd.DataFrame:
        """The points of each panel's ROC and calibration curves. Of more than two classes, each is against the rest."""
        parts = []
        for panel, chances in self.chances.items():
            columns = np.arange(chances.shape[1] == 2, chances.shape[1])
            truth, chance = (self.classes[:, None] == columns).ravel(), chances[:, columns].ravel()
            bins = pd.DataFrame({"x": chance, "y": truth}).groupby(np.minimum(chance * _BINS // 1, _BINS - 1)).mean()
            roc = pd.DataFrame(dict(zip("xy", roc_curve(truth, chance), strict=False)))
            parts += [roc.assign(curve="roc", panel=panel), bins.assign(curve="calibration", panel=panel)]
        return pd.concat(parts).assign(mode=self.mode)[["mode", "panel", "curve", "x", "y"]]

    def verdict(self) -> str:
        lead = next(iter(self.chances))
        area, *others = (auc_interval(self.classes, each)[0] for each in (self.chances[lead], *self.random))
        return (
            f"{self.mode}: {_MEANINGS[self.mode]}; the classes are {', '.join(self.class_names)}. "
            f"{sum(each >= area for each in others)} of {len(others)} random panels did at least as well as '{lead}'."
        )


@dataclass(frozen=True)
class Validation:
    """How a run's hubs and communities held up, as `Run.validate` gives it.

    Compare the hubs with the panel `random` first, since in tumour against normal almost any panel does well.
    [Validation](../validation.md) explains the panels and the modes.

    Attributes:
        cohort: The other study's name, or `nested` for cross-validation on the run's own.
        panels: If the cohort has groups, a row per panel and mode. The columns are `panel`, `mode`, `size`, `auc` with
            its interval from `auc_low` to `auc_high`, `p_delong` (against the mode's first panel), `pr_auc`, `recall`,
            `specificity`, `f1` and `accuracy`.
        molecules: A row per hub. The main [columns](../tables.md#validation_molecules) are `symbol`, whether it was
            `detectable` in the other cohort, and whether it changed in the `same_direction`; or for cross-validation,
            the number of `folds` in which it was a hub.
        notes: Sentences on what was tested, and on how the random panels did.
        trials: The patients' predictions, one item per `mode`. Each has `class_names`, the true `classes`, and in
            `chances` each panel's predicted probabilities, as patients by classes.
        findings: If the cohort has survival or a trait, a row per finding and outcome. The main
            [columns](../tables.md#validation_findings) are `finding`, `outcome`, `estimate` (a hazard ratio or a
            correlation), `low`, `high`, `fdr` and `random_as_good`.
        survival: The Kaplan-Meier curves of the best findings, with the [columns](../tables.md#validation_survival)
            `finding`, `half`, `time`, `survival` and `at_risk`.

    Examples:
        >>> validation = run.validate("cohort.toml")
        >>> validation.molecules.query("detectable")[["symbol", "same_direction"]]
    """

    cohort: str
    panels: pd.DataFrame
    molecules: pd.DataFrame
    notes: list[str]
    trials: list[Trial]
    findings: pd.DataFrame = field(default_factory=pd.DataFrame)
    survival: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def table(self) -> pd.DataFrame:
        """The main result, which is `panels` if the cohort has groups, and otherwise `findings`.

        Examples:
            >>> validation.table.to_csv("validation.csv", index=False)
        """
        return self.panels if self.trials else self.findings

    @property
    def figure_name(self) -> str:
        """The name of the SVG file in the run's folder that has this validation's curves.

        Examples:
            >>> project.path / "runs" / run.name / validation.figure_name
        """
        return figure_name(self.cohort)

    def __repr__(self) -> str:
        tables = (each.round(3).to_string(index=False) for each in (self.panels, self.findings) if len(each))
        return "\n".join([*tables, *self.notes])


def conclude(cohort: str, trials: list[Trial], molecules: pd.DataFrame, notes: list[str]) -> Validation:
    table = pd.DataFrame([row for trial in trials for row in trial.rows()])
    return Validation(cohort, table, molecules, [*notes, *(trial.verdict() for trial in trials)], trials)
