"""Figures of the disease network, and of the model that scores it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from moda_graph.views import palette
from moda_graph.views.figures.drawing import Canvas, Figure, panels
from moda_graph.views.phrases import in_print
from moda_graph.views.results import Results, basis_of
from moda_models.arrays import Floats

_BASES = {
    "measured": palette.BLUE,
    "predicted flux": palette.GREEN,
    "no usable values": palette.SKY,
    "hidden": palette.ORANGE,
}
_BINS = 100


def composition(results: Results) -> Iterator[Figure]:
    def draw(canvas: Canvas, table: pd.DataFrame) -> None:
        for axes, (what, rows) in zip(panels(canvas, 2), table.groupby("what"), strict=True):
            counts = rows.pivot(index="kind", columns="basis", values="count").fillna(0)
            counts = counts.loc[counts.sum(axis=1).sort_values().index]
            totals = np.zeros(len(counts))
            for basis in counts.columns:
                colour = _BASES.get(basis, palette.GREY)
                bars = axes.barh(counts.index.map(in_print), counts[basis], 0.7, left=totals, color=colour, label=basis)
                totals = totals + counts[basis].to_numpy()
            axes.bar_label(bars, [f"{each:,.0f}" for each in totals], padding=3)
            axes.set(title=str(what).capitalize(), xlim=(0, 1.18 * totals.max()), xticks=[])
            axes.spines["bottom"].set_visible(False)
            if what == "molecules":
                axes.legend(loc="lower right")

    network = results.table("network")
    molecules = network.assign(basis=basis_of(network)).groupby(["kind", "basis"]).size().reset_index(name="count")
    edges = results.table("edges").groupby("type").size().rename_axis("kind").reset_index(name="count")
    table = pd.concat([molecules.assign(what="molecules"), edges.assign(what="relationships", basis="knowledge graph")])
    caption = "Molecules by kind and by what their score rests on, and relationships by type."
    yield Figure("composition", "The disease network", caption, table[["what", *molecules]], (10, 2.7), draw)


def losses(results: Results) -> Iterator[Figure]:
    is_relative = bool(results.record.regressions)  # in release 0.3.0 it was not

    def draw(canvas: Canvas, table: pd.DataFrame) -> None:
        axes, lines = canvas.add_subplot(), {}
        for _, curve in table.groupby(["model", "member"]) if "member" in table else [(0, table)]:
            for column, style, colour in (("training", "o-", palette.BLUE), ("validation", "^-", palette.VERMILION)):
                (lines[column],) = axes.plot(curve["epoch"], curve[column], style, color=colour, lw=0.8, markersize=3)
        axes.set(xlabel="Epoch", ylabel="Error, where the regression's is 1" if is_relative else "RMSE")
        axes.locator_params("x", integer=True)
        canvas.legend(lines.values(), lines.keys(), loc="outside upper right", ncols=2)

    if len(table := results.table("losses")):
        caption = (
            "A pair of lines per network. A flat curve means that training added little to where it started; the "
            "self-check, not the loss, says whether predictions hold."
        )
        if is_relative:
            caption = f"Errors are relative to the regression's, so below 1 the graph network improves on it. {caption}"
        yield Figure("losses", "Training", caption, table, (5, 3.2), draw)


def densities(results: Results) -> Iterator[Figure]:
    def draw(canvas: Canvas, table: pd.DataFrame) -> None:
        axes = canvas.add_subplot()
        edges = np.linspace(min(0, table["value"].min()), max(1, table["value"].max()), _BINS + 1)
        for basis, rows in table.groupby("basis"):
            density = _smoothed(np.histogram(rows["value"], edges, density=True)[0])
            middles, colour = (edges[1:] + edges[:-1]) / 2, _BASES[str(basis)]
            axes.fill_between(middles, density, color=colour, alpha=0.2, linewidth=0)
            axes.plot(middles, density, color=colour, label=f"{basis} ({len(rows):,})")
        axes.set(xlabel="Importance, measured or predicted", ylabel="Density", ylim=(0, None))
        canvas.legend(loc="outside upper right", ncols=2)

    molecules = results.molecules.loc[lambda table: table["basis"].isin(["measured", "hidden"])]
    table = molecules[["id", "symbol", "basis", "score"]].assign(
        value=molecules["importance"].fillna(molecules.get("prediction", molecules["score"]))
    )
    caption = (
        "The values that scores are the ranks of. Predictions crowd towards the middle, because the graph says only "
        "a little about any one molecule."
    )
    if len(table):
        yield Figure("densities", "Measured and hidden molecules", caption, table, (5, 3.2), draw)


def _smoothed(heights: Floats) -> Floats:
    """By a Gaussian kernel with a standard deviation of two bins, mirrored at the ends."""
    kernel = np.exp(-0.5 * (np.arange(-8, 9) / 2) ** 2)
    return np.convolve(np.pad(heights, 8, "symmetric"), kernel / kernel.sum(), "valid")
