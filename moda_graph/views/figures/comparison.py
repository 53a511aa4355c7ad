"""The figure of runs side by side."""

import numpy as np
import pandas as pd

from moda_graph.views.figures.drawing import Canvas, Figure, panels


def heat_maps(matrices: dict[str, pd.DataFrame]) -> Figure:
    """Indices from 0 to 1, a matrix under each title."""

    def draw(canvas: Canvas, table: pd.DataFrame) -> None:
        for axes, title in zip(panels(canvas, len(matrices)), matrices, strict=True):
            values = table.loc[title].to_numpy(float)
            axes.pcolormesh(values, cmap="Blues", vmin=0, vmax=1, edgecolors="0.85", linewidth=0.5)
            axes.set_xticks(np.arange(count) + 0.5, table.columns, rotation=45, ha="right")
            axes.set_yticks(np.arange(count) + 0.5, table.columns)
            axes.set(title=title, ylim=(count, 0))
            for row, column in np.argwhere(~np.isnan(values)):
                colour = "white" if values[row, column] > 0.55 else "black"
                axes.text(column + 0.5, row + 0.5, f"{values[row, column]:.2f}", ha="center", va="center", color=colour)

    table = pd.concat(matrices)
    count = table.shape[1]
    size = (len(matrices) * (2 + 0.45 * count), 2 + 0.45 * count)
    return Figure("comparison", "Runs compared", "An empty cell has no index.", table, size, draw)
