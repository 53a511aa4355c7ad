"""Figures as SVG, in colours that the colour-blind can tell apart."""

import io
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from moda_models.arrays import Floats, Integers

# Okabe and Ito's colours, less the yellow.
_COLOURS = ("#000000", "#D55E00", "#0072B2", "#009E73", "#E69F00", "#56B4E9", "#CC79A7")
# A name is never read as a formula, and the same result gives the same file.
_STYLE: dict[Any, Any] = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": "moda", "font.size": 9}
_BINS = 5
Predictions = tuple[str, Integers, Mapping[str, Floats]]  # a title, each patient's class, and each panel's chances


def validation_figure(modes: Sequence[Predictions]) -> bytes:
    """ROC and calibration curves, a row per mode. With more than two classes, each is pooled against the rest."""

    def draw(figure: Figure) -> None:
        order = list(dict.fromkeys(panel for *_, panels in modes for panel in panels))
        for (title, classes, panels), (roc, calibration) in zip(
            modes, figure.subplots(len(modes), 2, squeeze=False), strict=True
        ):
            for number, (panel, chances) in enumerate(panels.items()):
                columns = np.arange(chances.shape[1] == 2, chances.shape[1])
                truth, chance = (classes[:, None] == columns).ravel(), chances[:, columns].ravel()
                turn, colour = divmod(order.index(panel), len(_COLOURS))
                line = {
                    "color": _COLOURS[colour],
                    "linestyle": ("-", "--", ":")[turn % 3],
                    "linewidth": 1 if number else 2.2,
                }
                roc.plot(*roc_curve(truth, chance)[:2], label=panel, **line)
                bins = (
                    pd.DataFrame({"chance": chance, "truth": truth})
                    .groupby(np.minimum(chance * _BINS // 1, _BINS - 1))
                    .mean()
                )
                calibration.plot(bins["chance"], bins["truth"], marker="o", markersize=3, **line)
            _unit_square(roc, title, "False positive rate", "True positive rate")
            _unit_square(calibration, "Calibration", "Predicted chance", "Share observed")
            calibration.legend(
                *roc.get_legend_handles_labels(), loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False
            )

    return _svg(draw, 10, 3.9 * len(modes))


def heat_maps(matrices: Mapping[str, pd.DataFrame]) -> bytes:
    """Indices from 0 to 1, side by side. An empty cell has no index."""
    count = len(next(iter(matrices.values())))

    def draw(figure: Figure) -> None:
        for (title, matrix), axes in zip(matrices.items(), figure.subplots(1, len(matrices)), strict=True):
            values = matrix.to_numpy(float)
            axes.pcolormesh(values, cmap="Blues", vmin=0, vmax=1, edgecolors="0.85", linewidth=0.5)
            axes.set_xticks(np.arange(count) + 0.5, matrix.columns, rotation=45, ha="right")
            axes.set_yticks(np.arange(count) + 0.5, matrix.index)
            axes.set(title=title, aspect="equal", ylim=(count, 0))
            for row, column in np.argwhere(~np.isnan(values)):
                colour = "white" if values[row, column] > 0.55 else "black"
                axes.text(column + 0.5, row + 0.5, f"{values[row, column]:.2f}", ha="center", va="center", color=colour)

    return _svg(draw, len(matrices) * (2 + 0.45 * count), 2 + 0.45 * count)


def _unit_square(axes: Axes, title: str, across: str, up: str) -> None:
    axes.plot([0, 1], [0, 1], color="0.8", linewidth=0.8, zorder=0)
    axes.set(title=title, xlabel=across, ylabel=up, xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), aspect="equal")


def _svg(draw: Callable[[Figure], None], width: float, height: float) -> bytes:
    with matplotlib.rc_context(_STYLE):
        draw(figure := Figure((width, height), layout="constrained"))
        figure.savefig(content := io.BytesIO(), format="svg", metadata={"Date": None}, bbox_inches="tight")
    return content.getvalue()
