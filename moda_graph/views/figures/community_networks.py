"""Each community as a network, in its strongest contrast."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.markers import MarkerStyle
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Transform

from moda_graph.views import changes, listings, palette, wording
from moda_graph.views.figures.drawing import Canvas, Figure, short
from moda_graph.views.results import Results

_COLUMNS = ["id", "label", "kind", "score", "basis", *changes.COLUMNS, "hub", "x", "y"]
_MARKERS = {"measured": "o", "predicted flux": "s", "hidden": "D", "no usable values": "D"}
_WIDTH, _HEIGHT = 8 * 72, 6 * 72  # points
_CAPTION = (
    "Size is the score, and hubs are in bold. A pale colour is a change that is not differential, and grey a molecule "
    "without a direction; a square is a predicted flux, whose colour says how the metabolite's enzymes changed. A "
    "dotted line joins molecules that are alike, without a stated relationship."
)


def networks(results: Results) -> Iterator[Figure]:
    """A figure for each graded one of the foremost communities, or else for the best lead."""
    chosen = results.drawn[results.drawn["community"].isin(listings.graded(results.foremost)["community"])]
    for row in (chosen if len(chosen) else results.drawn.head(1)).to_dict("records"):
        members, links = results.layouts[row["community"]]
        is_alike = links["type"] == "ALIKE"
        table = members[_COLUMNS].assign(
            change_contrast=row["contrast"],
            linked_to=_targets(members["id"], links[~is_alike]),
            alike=_targets(members["id"], links[is_alike]),
            community=wording.with_verdict(row | {"name": short(row["name"], 60), "contrast": None}),
        )
        title = f"Community {row['community']}, {wording.with_verdict(row)}"
        size = (_WIDTH / 72, _HEIGHT / 72)
        yield Figure(f"community-{row['community']}", title, _CAPTION, table, size, _draw, places_axes=True)


def _targets(members: pd.Series[str], links: pd.DataFrame) -> pd.Series[list[str]]:
    linked: dict[str, set[str]] = {each: set() for each in members}
    for source, target in zip(links["source"], links["target"], strict=True):
        linked[source].add(target)
    return pd.Series([sorted(each) for each in linked.values()])


def _draw(canvas: Canvas, table: pd.DataFrame) -> None:
    """Straight on the canvas, in points: axes that are never shown would take most of the time."""
    points, molecules = Affine2D().scale(1 / 72) + canvas.dpi_scale_trans, table.to_dict("records")
    places = {
        each["id"]: (_WIDTH * (0.5 + 0.41 * each["x"]), _HEIGHT * (0.53 + 0.39 * each["y"])) for each in molecules
    }
    for column, style in (("linked_to", "solid"), ("alike", "dotted")):
        if lines := [[places[each["id"]], places[other]] for each in molecules for other in each[column]]:
            path = Path(np.reshape(lines, (-1, 2)), [Path.MOVETO, Path.LINETO] * len(lines))
            canvas.add_artist(PathPatch(path, fill=False, ec=palette.LIGHT_GREY, lw=0.5, ls=style, transform=points))
    canvas.text(_WIDTH / 2, _HEIGHT - 14, table["community"].iloc[0], transform=points, ha="center", weight="bold")
    for each in molecules:
        (x, y), size = places[each["id"]], 5 + 12 * each["score"] ** 2
        fill = palette.fill_of(each["change"], each["differential"], each["basis"])
        canvas.add_artist(_marker(points, x, y, _MARKERS[each["basis"]], size, fill, 0.5 + each["hub"]))
        weight = "bold" if each["hub"] else "normal"
        canvas.text(
            x, y - 0.7 * size - 8, short(each["label"], 22), transform=points, ha="center", size=8, weight=weight
        )
    _add_key(canvas, points, table)


def _add_key(canvas: Canvas, points: Transform, table: pd.DataFrame) -> None:
    key = {"higher": ("o", palette.VERMILION), "lower": ("o", palette.BLUE), "hidden": ("D", "white")}
    if (table["change"] == changes.MIXED).any():
        key["omics disagree"] = ("o", palette.OF_CHANGE[changes.MIXED])
    start = _WIDTH - 70 * len(key) - 20
    canvas.text(start - 16, 9, short(table["change_contrast"].iloc[0], 50), transform=points, ha="right", weight="bold")
    for number, (name, (shape, fill)) in enumerate(key.items()):
        canvas.add_artist(_marker(points, start + 70 * number, 12, shape, 6, fill, 1))
        canvas.text(start + 70 * number + 8, 9, name, transform=points)


def _marker(points: Transform, x: float, y: float, shape: str, size: float, fill: str, border: float) -> PathPatch:
    style = MarkerStyle(shape)
    outline = style.get_path().transformed(style.get_transform() + Affine2D().scale(size).translate(x, y))
    return PathPatch(outline, fc=fill, ec="black", lw=border, transform=points)
