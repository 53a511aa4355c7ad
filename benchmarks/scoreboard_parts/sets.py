"""The graph's pathways, gene sets and chemical classes, which MODA and its peers all test."""

import polars as pl

from moda_graph.pipeline.snapshot import snapshot_of
from moda_loaders.schema import IN_PATHWAY

FEWEST_MEMBERS, MOST_MEMBERS = 4, 500


def graph_sets(store):
    """Each set's members by its id, without the overview maps."""
    nodes, links = snapshot_of(store).tables
    links = links.filter(type=IN_PATHWAY)
    sets = nodes[links["target"]].select("id", "overview", member=nodes["id"].gather(links["source"]))
    sets = sets.filter(~pl.col("overview").fill_null(False)).group_by("id").agg(pl.col("member").unique().sort())
    return dict(sets.sort("id").iter_rows())


def testable_sets(sets, measured):
    """The sets of a testable size, cut down to the measured molecules."""
    measured = set(measured)
    cut = {name: [member for member in members if member in measured] for name, members in sets.items()}
    return {name: members for name, members in cut.items() if FEWEST_MEMBERS <= len(members) <= MOST_MEMBERS}
