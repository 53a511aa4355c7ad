"""Figures of validations and knockout screens."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from moda_graph.views import palette
from moda_graph.views.figures.drawing import Canvas, Figure, grid, panels, short
from moda_graph.views.results import Results
from moda_loaders.names import file_name

_MOST_LOSSES = 15
_MOST_SCREENS = 12
_MOMENTS_A_COUNT = 20
_AXES = {"roc": ("False positive rate", "True positive rate"), "calibration": ("Predicted chance", "Share observed")}


def validation_auc(results: Results) -> Iterator[Figure]:
    def draw(canvas: Canvas, table: pd.DataFrame) -> None:
        trials = table.groupby(["cohort", "mode"], sort=False)
        for axes, ((cohort, mode), rows) in zip(panels(canvas, len(trials), 2), trials, strict=True):
            places, colours = np.arange(len(rows)), [palette.VERMILION] + [palette.GREY] * (len(rows) - 1)
            axes.axvline(0.5, color=palette.LIGHT_GREY, linewidth=0.8)
            axes.hlines(places, rows["auc_low"], rows["auc_high"], colors=colours)
            axes.scatter(rows["auc"], places, 22, colours, zorder=3)
            axes.set_yticks(places, [f"{short(row.panel, 24)} ({row.size})" for row in rows.itertuples()])
            axes.set(title=f"{short(cohort, 30)}, {mode}", xlabel="AUC", ylim=(len(rows) - 0.5, -0.5))

    if len(table := results.table("validation")):
        sizes = table.groupby(["cohort", "mode"]).size()
        rows, columns = grid(len(sizes), 2)
        caption = (
            "AUC with its 95% interval for each panel of molecules, whose size is in brackets. For random panels, "
            "the median and the middle 95%. The line at 0.5 is chance."
        )
        yield Figure("validation", "Validation", caption, table, (5 * columns, rows * (1 + 0.24 * sizes.max())), draw)


def validation_curves(results: Results) -> Iterator[Figure]:
    if len(table := results.table("validation_curves")):
        yield from (curves(rows) for _, rows in table.groupby("cohort", sort=False))
    if len(table := results.table("validation_survival")):
        yield from (survival_curves(rows) for _, rows in table.groupby("cohort", sort=False))


def survival_curves(table: pd.DataFrame) -> Figure:
    """One cohort's Kaplan-Meier curves, a panel per finding, with the numbers at risk below."""

    def draw(canvas: Canvas, table: pd.DataFrame) -> None:
        findings, lines = table.groupby("finding", sort=False), {}
        for axes, (finding, rows) in zip(panels(canvas, len(findings)), findings, strict=True):
            for line, (half, colour) in enumerate((("high", palette.VERMILION), ("low", palette.BLUE))):
                own = rows[rows["half"] == half]
                (lines[f"{half} half"],) = axes.step(own["time"], own["survival"], color=colour, where="post")
                for time, at_risk in own[["time", "at_risk"]].to_numpy()[::_MOMENTS_A_COUNT]:
                    axes.text(time, -0.09 - 0.09 * line, f"{at_risk:.0f}", color=colour, ha="center", size=8)
            axes.set(title=short(finding, 36), xlabel="Follow-up", ylabel="Share without the event", ylim=(-0.22, 1.03))
            axes.set_yticks(np.linspace(0, 1, 5))
        canvas.legend(lines.values(), lines.keys(), loc="outside upper right", ncols=2)

    cohort, (rows, columns) = table["cohort"].iloc[0], grid(table["finding"].nunique())
    caption = (
        "The findings with the smallest p-values, so the curves flatter them. Patients are split at the median of the "
        "members' mean, without covariates; the test uses the mean itself. The numbers are the patients at risk."
    )
    size = (3.4 * columns, 0.3 + 3 * rows)
    return Figure(f"survival-{file_name(cohort)}", f"Kaplan-Meier curves: {cohort}", caption, table, size, draw)


def curves(table: pd.DataFrame) -> Figure:
    """One cohort's ROC and calibration curves, a row per mode."""

    def draw(canvas: Canvas, table: pd.DataFrame) -> None:
        order, parts, lines = list(table["panel"].unique()), table.groupby(["mode", "curve"], sort=False), {}
        for axes, ((mode, curve), rows) in zip(panels(canvas, len(parts), 2), parts, strict=True):
            for panel, points in rows.groupby("panel", sort=False):
                turn, number = divmod(order.index(panel), len(palette.SERIES))
                (lines[short(panel, 30)],) = axes.plot(
                    points["x"],
                    points["y"],
                    ("" if curve == "roc" else ".") + ("-", "--", ":")[turn % 3],
                    color=palette.SERIES[number],
                    linewidth=1 if turn or number else 2.2,
                )
            axes.plot([0, 1], [0, 1], color=palette.LIGHT_GREY, linewidth=0.8, zorder=0)
            axes.set(
                title=f"{'ROC' if curve == 'roc' else 'Calibration'}, {mode}", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02)
            )
            axes.set(xlabel=_AXES[str(curve)][0], ylabel=_AXES[str(curve)][1])
        canvas.legend(lines.values(), lines.keys(), loc="outside right upper")

    cohort = table["cohort"].iloc[0]
    caption = "With more than two classes, each is pooled against the rest."
    size = (9, 3.4 * table["mode"].nunique())
    return Figure(f"validation-{file_name(cohort)}", f"ROC and calibration: {cohort}", caption, table, size, draw)


def knockouts(results: Results) -> Iterator[Figure]:
    def draw(canvas: Canvas, table: pd.DataFrame) -> None:
        screens, groups, bars = list(table.groupby("screen"))[:_MOST_SCREENS], sorted(table["group"].unique()), {}
        for axes, (_, rows) in zip(panels(canvas, len(screens), 2), screens, strict=True):
            of_gene = rows["gene"].nunique() == 1 < rows["metabolite"].nunique()
            losses = rows.pivot_table("loss", "metabolite" if of_gene else "gene", "group", "max", fill_value=0)
            losses = losses.loc[losses.max(axis=1).nlargest(_MOST_LOSSES).index]
            places, height = np.arange(len(losses)), 0.8 / losses.shape[1]
            for number, (group, loss) in enumerate(losses.items()):
                colour = palette.SERIES[groups.index(group) % len(palette.SERIES)]
                bars[short(group, 24)] = axes.barh(
                    places - 0.4 + number * height, loss, height, align="edge", color=colour
                )
            axes.set_yticks(places, [short(each, 30) for each in losses.index])
            title = f"Without {rows['gene'].iloc[0]}" if of_gene else rows["metabolite"].iloc[0]
            axes.set(title=short(title), xlabel="Share of capacity lost", xlim=(0, 1), ylim=(len(losses) - 0.5, -0.5))
        canvas.legend(handles=bars.values(), labels=bars.keys(), loc="outside upper right", ncols=5)

    if len(table := results.table("knockouts")):
        rows, columns = grid(min(table["screen"].nunique(), _MOST_SCREENS), 2)
        longest = table.drop_duplicates(["screen", "gene", "metabolite"]).groupby("screen").size().max()
        caption = (
            f"Simulated, in a metabolic model under each group's expression; up to {_MOST_LOSSES} losses in each of up "
            f"to {_MOST_SCREENS} screens. They depend on the model and the medium."
        )
        size = (5 * columns, 0.4 + rows * (1 + 0.26 * min(longest, _MOST_LOSSES)))
        yield Figure("knockouts", "Knockouts", caption, table, size, draw)
