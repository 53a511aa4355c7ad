"""The disease network, and its leading communities, as tables for Cytoscape."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl

from moda_graph.views.changes import with_changes
from moda_graph.views.export import frames
from moda_graph.views.results import Results
from moda_models.importance.effects import strongest

_RADIUS = 260  # of a community, in Cytoscape's pixels


class Network(NamedTuple):
    name: str
    title: str
    nodes: pl.DataFrame  # with `x` and `y` if it is laid out
    edges: pl.DataFrame


def networks_of(results: Results) -> list[Network]:
    """The whole network, and the drawn communities side by side. A molecule of several lies with the first.

    A molecule's `change` is its clearest in the former, and that in its community's contrast in the latter.
    """
    title, details = results.record.name, _details(results)
    nodes = with_changes(results.molecules, results.changes).join(details, on="id")
    networks = [Network("network", title, frames.converted(nodes), frames.stored(results.files, "edges"))]
    if results.layouts:
        nodes = _side_by_side([members for members, _ in results.layouts.values()]).join(details, on="id")
        tables = map(frames.converted, (nodes, results.among(nodes["id"])))
        networks.append(Network("communities", f"{title}: leading communities", *tables))
    return networks


def _details(results: Results) -> pd.DataFrame:
    """By id, the `omic` of a molecule's `direction`, and with several contrasts its differential change in each."""
    columns = {"omic": strongest(results.effects).set_index("id")["omic"]}
    if len(results.contrasts) > 1:
        for contrast in results.contrasts:
            changes = results.changes_in(contrast).loc[lambda table: table["differential"]].set_index("id")
            columns |= {f"change in {contrast}": changes["change"], f"omic in {contrast}": changes["change_omic"]}
    return pd.DataFrame(columns)


def _side_by_side(communities: list[pd.DataFrame]) -> pd.DataFrame:
    numbers = np.repeat(np.arange(len(communities)), [len(each) for each in communities])
    row, column = np.divmod(numbers, int(np.ceil(np.sqrt(len(communities)))))
    nodes = pd.concat(communities, ignore_index=True)
    placed = nodes.assign(x=(nodes["x"] + 2.6 * column) * _RADIUS, y=(2.6 * row - nodes["y"]) * _RADIUS)
    return placed.drop_duplicates("id")
