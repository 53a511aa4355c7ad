"""The disease network, and its leading communities, as tables for Cytoscape."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl

from moda_graph.views import listings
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
    """The whole network, and the drawn communities side by side. A molecule of several lies with the one that it is a
    hub of, or else the first.

    A molecule's `change` is its clearest in the former, and that in its community's contrast in the latter.
    """
    title, details, communities = results.record.name, _details(results), results.table("communities")
    homes = listings.home_communities(communities, results.table("hubs"))
    nodes = with_changes(results.molecules.dropna(subset="hop"), results.changes).join(
        details.join(homes, how="outer"), on="id"
    )
    networks = [Network("network", title, _typed(nodes), frames.stored(results.files, "edges"))]
    if results.layouts:
        nodes = _side_by_side({number: members for number, (members, _) in results.layouts.items()}, homes["community"])
        nodes = nodes.join(details, on="id").join(listings.described(communities), on="community")
        links = results.among(nodes["id"]).merge(results.table("edges").drop(columns="sources"), how="left")
        networks.append(Network("communities", f"{title}: leading communities", _typed(nodes), _typed(links)))
    return networks


def _typed(table: pd.DataFrame) -> pl.DataFrame:
    """Whole numbers stay so where some are missing."""
    frame = frames.converted(table)
    return frame.cast({name: pl.Int64 for name in ("hop", "degree", "community") if name in frame.columns})


def _details(results: Results) -> pd.DataFrame:
    """By id, the `omic` of a molecule's `direction`, and with several contrasts its differential change in each.

    An upstream hub also has the direction of its `activity`.
    """
    columns = {"omic": strongest(results.effects).set_index("id")["omic"]}
    if len(activities := listings.activities(results.table("hubs"))):
        columns["activity"] = activities
    if len(results.contrasts) > 1:
        for contrast in results.contrasts:
            changes = results.changes_in(contrast).loc[lambda table: table["differential"]].set_index("id")
            columns |= {f"change in {contrast}": changes["change"], f"omic in {contrast}": changes["change_omic"]}
    return pd.DataFrame(columns)


def _side_by_side(communities: dict[int, pd.DataFrame], homes: pd.Series[int]) -> pd.DataFrame:
    sizes = [len(each) for each in communities.values()]
    row, column = np.divmod(np.repeat(np.arange(len(sizes)), sizes), int(np.ceil(np.sqrt(len(sizes)))))
    nodes = pd.concat(communities.values(), ignore_index=True).assign(community=np.repeat(list(communities), sizes))
    placed = nodes.assign(x=(nodes["x"] + 2.6 * column) * _RADIUS, y=(2.6 * row - nodes["y"]) * _RADIUS)
    is_away = placed["community"] != placed["id"].map(homes)
    return placed.loc[is_away.sort_values(kind="stable").index].drop_duplicates("id").sort_index()
