"""Figures of the communities and their pathways."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.patches import Patch

from moda_graph.views import listings, palette, wording
from moda_graph.views.figures.drawing import Canvas, Figure, short
from moda_graph.views.results import Results
from moda_models.communities.leading import ALWAYS_LISTED
from moda_models.sets.grades import CHANGED, FINDING

_BEST_RANKED = 20
_LETTERS_ACROSS = 100  # of a label, that would fill the ranking's axes
_MOST_WITH_PATHWAYS = 7
_PATHWAYS_DRAWN = 24
_ENRICHMENT = ["community", "disease_related", "pathway", "name", "source", "overlap", "expected", "q_value"]
_NO_EVIDENCE = "Communities are built from the same databases, so enrichment describes one and does not confirm it."


def ranking(results: Results) -> Iterator[Figure]:
    def draw(canvas: Canvas, table: pd.DataFrame) -> None:
        inch, rows = 1 / canvas.get_figheight(), table.to_dict("records")
        axes, places = canvas.add_axes((0.37, 0.5 * inch, 0.62, 1 - 0.85 * inch)), np.arange(len(table))
        scores, styles = table["score"].fillna(0), [_style(each) for each in rows]
        axes.barh(places, scores, 0.7, color=[colour for _, colour in styles])
        labels = [_in_brief(each) for each in rows]
        for place, (end, label) in enumerate(zip(scores.clip(lower=0), labels, strict=True)):
            axes.annotate(label, (end, place), (4, 0), textcoords="offset points", va="center", fontsize=8)
        axes.set_yticks(places, [f"{short(each['name'], 44)} ({each['community']})" for each in rows])
        axes.set(xlabel="How far it stands out, in standard errors", ylim=(len(table) - 0.4, -0.6))
        left, for_bars = axes.get_xlim()[0], 1 - max(map(len, labels)) / _LETTERS_ACROSS
        axes.set_xlim(right=left + (max(scores.max(), 1) - left) / for_bars)
        handles = [Patch(color=colour, label=label) for label, colour in dict(styles).items()]
        canvas.legend(handles=handles, loc="upper right", ncols=len(handles))

    communities = results.table("communities")
    columns = ["community", "name", "score", "size", "measured", "q_value", "disease_related", "contrast", "direction"]
    count = max(len(listings.graded(communities)), ALWAYS_LISTED)
    if len(table := listings.foremost(communities, min(count, _BEST_RANKED), each=1)[[*columns, "grade"]]):
        caption = (
            f"The leading {len(table)} of the {len(communities):,} listed, with the best of each contrast and kind of "
            "molecule. Some community is always best, so only those that passed the tests are findings."
        )
        size = (10, 1.1 + 0.23 * len(table))
        yield Figure("ranking", "Community ranking", caption, table, size, draw, places_axes=True)


def _style(community: dict[Any, Any]) -> tuple[str, str]:
    """Its words in the legend, and its colour."""
    if (grade := community["grade"]) not in (FINDING, CHANGED):
        return "not significant", palette.LIGHT_GREY
    if (way := community["direction"]) not in ("up", "down"):
        return grade, palette.GREY
    return f"{grade}, {way}", palette.fill_of(way, grade == FINDING, "measured")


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
                label = short(row["name"], 50) if side else _label(row)
                axes.text(1.03 if side else -0.03, middle, label, ha="left" if side else "right", va="center")
        x = np.linspace(0, 1, 25)
        for number, start, end, width in zip(pd.factorize(table["community"])[0], *tops, widths, strict=True):
            top = start + (end - start) * x * x * (3 - 2 * x)
            axes.fill_between(x, top, top + width, color=palette.SERIES[number], alpha=0.5, linewidth=0)
        axes.set(xlim=(-1.25, 2.75), ylim=(1, 0))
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
        named = table.drop_duplicates("community").to_dict("records")
        handles = [Patch(color=palette.SERIES[n], label=_label(each)) for n, each in enumerate(named)]
        sizes = sorted({table["overlap"].min(), table["overlap"].max()})
        circles = [axes.scatter([], [], 9 * size, palette.GREY, label=f"{size} members") for size in sizes]
        canvas.legend(handles=[*handles, *circles], loc="outside right upper", labelspacing=0.9)

    if len(table := _best_pathways(results)):
        caption = "The same pathways by significance; a bubble's area is the number of the community's members in it."
        yield Figure("enrichment", "Pathway enrichment", caption, table, (10, 1.6 + 0.24 * len(table)), draw)


def _in_brief(community: dict[Any, Any]) -> str:
    parts = [f"{community['size']} molecules"]
    if change := wording.change_in_words(community):
        parts.append(short(change, 40))
    parts.append("not tested" if np.isnan(community["q_value"]) else f"q = {community['q_value']:.2g}")
    return ", ".join(parts)


def _label(row: dict[Any, Any]) -> str:
    verdict = wording.verdict_in_words(
        {"direction": row["community_direction"], "contrast": None, "grade": row["community_grade"]}
    )
    return f"{short(row['community_name'], 32)}\n(community {row['community']}: {verdict})"


def _best_pathways(results: Results) -> pd.DataFrame:
    """Those of the findings, or if there is none of the best communities."""
    if (table := results.table("enrichment")).empty:
        return table
    table = table[table["disease_related"]] if results.record.results.disease_related else table
    table = table[table["community"].isin(table["community"].unique()[:_MOST_WITH_PATHWAYS])]
    each = min(10, _PATHWAYS_DRAWN // max(1, table["community"].nunique()))
    return (
        table.groupby("community")
        .head(each)[_ENRICHMENT]
        .join(listings.described(results.table("communities")), on="community")
    )
