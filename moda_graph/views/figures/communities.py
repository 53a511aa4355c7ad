"""Figures of the communities and their pathways."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.patches import Patch

from moda_graph.views import palette
from moda_graph.views.figures.drawing import Canvas, Figure, community_name, short
from moda_graph.views.results import Results

_MOST_RANKED = 25
_LETTERS_ACROSS = 100  # of a label, that would fill the ranking's axes
_MOST_WITH_PATHWAYS = 7
_PATHWAYS_DRAWN = 24
_ENRICHMENT = ["community", "disease_related", "pathway", "name", "source", "overlap", "expected", "q_value"]
_NO_EVIDENCE = "Communities are built from the same databases, so enrichment names one and does not confirm it."


def ranking(results: Results) -> Iterator[Figure]:
    def draw(canvas: Canvas, table: pd.DataFrame) -> None:
        inch = 1 / canvas.get_figheight()
        axes, places = canvas.add_axes((0.17, 0.5 * inch, 0.81, 1 - 0.85 * inch)), np.arange(len(table))
        axes.barh(places, table["score"], 0.7, color=np.where(table["disease_related"], *colours.values()))
        labels = [_in_brief(each) for each in table.to_dict("records")]
        for place, (end, label) in enumerate(zip(table["score"].clip(lower=0), labels, strict=True)):
            axes.annotate(label, (end, place), (4, 0), textcoords="offset points", va="center", fontsize=8)
        axes.set_yticks(places, [f"Community {each}" for each in table["community"]])
        axes.set(xlabel="Community score", ylim=(len(table) - 0.4, -0.6))
        left, for_bars = axes.get_xlim()[0], 1 - max(map(len, labels)) / _LETTERS_ACROSS
        axes.set_xlim(right=left + (max(table["score"].max(), 1) - left) / for_bars)
        handles = [Patch(color=colour, label=label) for label, colour in colours.items()]
        canvas.legend(handles=handles, loc="upper right", ncols=2)

    colours = {"disease-related": palette.VERMILION, "not significant": palette.LIGHT_GREY}
    columns = ["community", "score", "size", "measured", "q_value", "disease_related", "contrast", "direction"]
    if len(table := results.drawn.head(_MOST_RANKED).sort_values("rank")[columns]):
        caption = (
            f"The leading {len(table)} of {len(results.table('communities')):,}. Some community is always best, so "
            "only those that passed the tests are findings."
        )
        yield Figure(
            "ranking", "Community ranking", caption, table, (8, 1.1 + 0.23 * len(table)), draw, places_axes=True
        )


def sankey(results: Results) -> Iterator[Figure]:
    def draw(canvas: Canvas, table: pd.DataFrame) -> None:
        axes, table = canvas.add_axes((0, 0.02, 1, 0.96)), table.reset_index(drop=True)
        tops, widths = [], table["overlap"] / table["overlap"].sum() * 0.55
        for side, key in enumerate(("community", "pathway")):
            node = pd.Series(pd.factorize(table[key])[0])
            heights = widths.groupby(node).sum()
            gap = 0.45 / len(heights)
            starts = (heights + gap).cumsum() - heights - gap / 2
            tops.append(node.map(starts) + widths.groupby(node).cumsum() - widths)
            axes.bar(side, heights, 0.025, bottom=starts, color="#444444", zorder=2)
            for row, middle in zip(table.drop_duplicates(key).to_dict("records"), starts + heights / 2, strict=True):
                label = short(row["name"], 55) if side else community_name(row["community"], row["disease_related"])
                axes.text(1.03 if side else -0.03, middle, label, ha="left" if side else "right", va="center")
        x = np.linspace(0, 1, 25)
        for number, start, end, width in zip(pd.factorize(table["community"])[0], *tops, widths, strict=True):
            top = start + (end - start) * x * x * (3 - 2 * x)
            axes.fill_between(x, top, top + width, color=palette.SERIES[number], alpha=0.5, linewidth=0)
        axes.set(xlim=(-0.5, 2.3), ylim=(1, 0))
        axes.set_axis_off()

    if len(table := _best_pathways(results)):
        caption = f"The best pathways of each; a band is as wide as the members that they share. {_NO_EVIDENCE}"
        size = (10, 1 + 0.29 * table["pathway"].nunique())
        yield Figure("sankey", "Communities and their pathways", caption, table, size, draw, places_axes=True)


def bubbles(results: Results) -> Iterator[Figure]:
    def draw(canvas: Canvas, table: pd.DataFrame) -> None:
        axes, places, numbers = canvas.add_subplot(), np.arange(len(table)), pd.factorize(table["community"])[0]
        strengths = -np.log10(table["q_value"].clip(1e-300))
        axes.hlines(places, 0, strengths, color=palette.LIGHT_GREY, linewidth=0.6, zorder=0)
        axes.scatter(strengths, places, 9 * table["overlap"], [palette.SERIES[each] for each in numbers])
        axes.set_yticks(places, [short(name, 55) for name in table["name"]])
        axes.set(xlabel="-log10 q", xlim=(0, 1.08 * strengths.max()), ylim=(len(table) - 0.3, -0.7))
        named = table.drop_duplicates("community")[["community", "disease_related"]].to_numpy()
        handles = [Patch(color=palette.SERIES[n], label=community_name(*each)) for n, each in enumerate(named)]
        sizes = sorted({table["overlap"].min(), table["overlap"].max()})
        circles = [axes.scatter([], [], 9 * size, palette.GREY, label=f"{size} members") for size in sizes]
        canvas.legend(handles=[*handles, *circles], loc="outside right upper", labelspacing=0.9)

    if len(table := _best_pathways(results)):
        caption = "The same pathways by significance; a bubble's area is the number of the community's members in it."
        yield Figure("enrichment", "Pathway enrichment", caption, table, (10, 1.6 + 0.24 * len(table)), draw)


def _in_brief(community: dict[Any, Any]) -> str:
    parts = [f"{community['size']} molecules"]
    if community["direction"]:
        parts.append(f"{community['direction']} in {short(community['contrast'], 30)}")
    parts.append("not tested" if np.isnan(community["q_value"]) else f"q = {community['q_value']:.2g}")
    return ", ".join(parts)


def _best_pathways(results: Results) -> pd.DataFrame:
    """Those of the disease-related communities, or if there is none of the leads."""
    if (table := results.table("enrichment")).empty:
        return table
    table = table[table["disease_related"]] if results.record.results.disease_related else table
    table = table[table["community"].isin(table["community"].unique()[:_MOST_WITH_PATHWAYS])]
    each = min(10, _PATHWAYS_DRAWN // max(1, table["community"].nunique()))
    return table.groupby("community").head(each)[_ENRICHMENT]
