"""Figures of the measurements themselves."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from moda_graph.views import palette
from moda_graph.views.figures.drawing import Canvas, Figure, dots, grid, panels, short
from moda_graph.views.phrases import in_print
from moda_graph.views.results import Results

_MOST_PANELS = 24
_MARKERS = "o^sDvPX"


def pca(results: Results) -> Iterator[Figure]:
    def draw(canvas: Canvas, table: pd.DataFrame) -> None:
        groups, omics, handles = sorted(table["group"].unique()), table.groupby("omic"), {}
        for axes, (omic, rows) in zip(panels(canvas, len(omics)), omics, strict=True):
            for group, own in rows.groupby("group"):
                number = groups.index(group)
                colour, marker = palette.SERIES[number % 7], _MARKERS[(number + number // 7) % 7]
                (handles[short(group, 24)],) = axes.plot(
                    own["pc1"], own["pc2"], marker, color=colour, markersize=4.5, alpha=0.75, markeredgewidth=0
                )
            first, second = rows[["pc1_share", "pc2_share"]].iloc[0]
            axes.set(title=in_print(omic), xlabel=f"PC1 ({first:.0%})", ylabel=f"PC2 ({second:.0%})")
        canvas.legend(handles.values(), handles.keys(), loc="outside right upper")

    if len(table := results.table("pca")):
        rows, columns = grid(table["omic"].nunique())
        caption = (
            "A point per sample, from the 2,000 most variable features of each omic, after normalisation and before "
            "any adjustment for covariates or batch."
        )
        size = (1.4 + 3.1 * columns, 3.1 * rows)
        yield Figure("pca", "Principal components", caption, table, size, draw)


def volcano(results: Results) -> Iterator[Figure]:
    def draw(canvas: Canvas, table: pd.DataFrame) -> None:
        parts = list(table.groupby(["omic", "contrast"], sort=False))[:_MOST_PANELS]
        for axes, ((omic, contrast), rows) in zip(panels(canvas, len(parts)), parts, strict=True):
            has_folds = rows["log2_fold_change"].notna().any()
            x, y = rows["log2_fold_change" if has_folds else "effect_size"], -np.log10(rows["p_value"].clip(1e-300))
            up, down = rows["differential"] & (x > 0), rows["differential"] & (x < 0)
            for chosen, colour in ((~(up | down), palette.LIGHT_GREY), (up, palette.VERMILION), (down, palette.BLUE)):
                dots(axes, x[chosen].to_numpy(), y[chosen].to_numpy(), colour, 2.4)
            axes.locator_params(nbins=4)
            axes.set_title(f"{in_print(omic)}: {short(contrast, 28)}\n{up.sum():,} up, {down.sum():,} down")
            axes.set(xlabel="log2 fold change" if has_folds else "Change, in SD", ylabel="-log10 p")

    if "p_value" in (table := results.table("importance")):
        columns = ["omic", "contrast", "feature", "log2_fold_change", "effect_size", "p_value", "fdr", "differential"]
        count = len(table[["omic", "contrast"]].drop_duplicates())
        caption = (
            "A point per tested feature. Those in colour are differential: orange is higher in the first group, and "
            "blue lower."
        )
        if results.record.flux:
            caption += " Predicted flux shows how a metabolite's enzymes changed, not how it did."
        if count > _MOST_PANELS:
            caption += f" The first {_MOST_PANELS} of {count} comparisons are drawn."
        rows, across = grid(min(count, _MOST_PANELS))
        size = (1.2 + 3.1 * across, 0.5 + 2.6 * rows)
        yield Figure("volcano", "Differential features", caption, table.reindex(columns=columns), size, draw)
