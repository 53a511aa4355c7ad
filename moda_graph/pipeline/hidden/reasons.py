"""What a prediction rests on: the measured molecules that drive it, and what each block adds."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from moda_graph.pipeline.hidden.knowledge import RELATION_LAYERS, members_of_family
from moda_graph.pipeline.hidden.signatures import Measured
from moda_graph.pipeline.hidden.tiers import tiers_of
from moda_graph.pipeline.model_inputs import network_inputs
from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.workspace.run_files import RunFiles
from moda_models.arrays import Floats, Integers
from moda_models.hidden.blocks import Block
from moda_models.hidden.ridge import Ridge
from moda_models.importance.effects import direction_words
from moda_models.skill.baselines import walked

REMAINDER = "graph network and calibration"
_DRIVER_COLUMNS = ["id", "symbol", "contribution", "importance", "change", "predicted", "basis", "path"]
_FEATURE_COLUMNS = ["feature", "basis", "contribution", "gate"]
_LIKENESS = {"atlas": "varies alike in the atlas", "connectivity": "of like kind and degree"}


class Reasons(NamedTuple):
    drivers: pd.DataFrame
    features: pd.DataFrame

    @classmethod
    def none(cls) -> Reasons:
        return cls(pd.DataFrame(columns=_DRIVER_COLUMNS), pd.DataFrame(columns=_FEATURE_COLUMNS))


def of_regression(
    run: RunFiles, snapshot: Snapshot, signature: Measured, molecule: str, hidden: pd.DataFrame, limit: int
) -> Reasons:
    """In units of t. The regression is fitted again, without the molecule's own value if it has one.

    `hidden` is its row of hidden.tsv in that contrast, or none.
    """
    members = members_of_family(snapshot, signature.family)
    ids, table = snapshot.ids[members], signature.table
    table = table[table.index.isin(ids) & (table.index != molecule)]
    row = int(ids.get_indexer(pd.Index([molecule]))[0])
    measured, values = ids.get_indexer(table.index), table["value"]
    tiers = [tier for tier in tiers_of(run, snapshot, signature.family) if tier.covers[row]]
    tier = next((each for each in tiers if each.basis in set(hidden["basis"])), tiers[-1])
    ridge, visible = Ridge(tier.blocks, measured), np.ones((len(measured), 1), bool)
    (mean,), weights = ridge.fit(values.to_numpy()[:, None], visible)

    features = pd.DataFrame([(block.name, block.basis) for block in ridge.blocks], columns=_FEATURE_COLUMNS[:2])
    added = [(block.features[[row]] @ own).item() for block, own in zip(ridge.blocks, weights, strict=True)]
    gates = features["feature"].map(_gates(run, signature, tier.basis, molecule)).astype(float)
    features = features.assign(contribution=added * gates.fillna(1), gate=gates)
    for predicted in hidden["t"].dropna():
        features.loc[len(features)] = [REMAINDER, "links", predicted - mean - features["contribution"].sum(), np.nan]
    features = features[features["contribution"] != 0].sort_values("contribution", key=abs, ascending=False)

    amounts = ridge.shares(row, visible) * (values.to_numpy() - mean)
    strongest = _strongest(amounts, limit)
    paths = [_path(snapshot, ridge.blocks, members, row, int(measured[each])) for each in strongest]
    nodes = members[measured[strongest]]
    drivers = _drivers(run, list(snapshot.ids[nodes]), list(snapshot.labels[nodes]), amounts[strongest])
    if signature.unit:
        drivers["change"] = direction_words(values.to_numpy()[strongest])
    drivers[["basis", "path"]] = pd.DataFrame(paths, columns=["basis", "path"])
    return Reasons(drivers[_DRIVER_COLUMNS], features.reset_index(drop=True))


def of_walk(run: RunFiles, molecule: str, limit: int) -> Reasons:
    """In units of importance, for a molecule of the disease network that only a random walk could score."""
    inputs, nodes = network_inputs(run), run.frame("context_nodes")
    row, importance = nodes["id"].to_list().index(molecule), inputs.values[:, 0]
    start = (np.arange(len(importance)) == row).astype(np.float32)
    # On undirected links, a walk from here tells how much of every other molecule's walk arrives.
    shares = walked(inputs.matrix, start) / np.maximum(np.diff(inputs.matrix.indptr), 1)
    shares *= inputs.has_values & (start == 0)
    amounts = np.nan_to_num(shares / (shares.sum() or 1) * (importance - np.nanmean(importance)))
    strongest = _strongest(amounts, limit)
    before = breadth_first_order(inputs.matrix, row)[1]
    links, labels, paths = run.frame("context_links"), nodes["label"].to_list(), []
    for driver in strongest:
        stops = [driver]
        while stops[0] != row:
            stops.insert(0, int(before[stops[0]]))
        paths.append(_as_cypher(labels, links, stops))
    drivers = _drivers(
        run, nodes["id"].gather(strongest).to_list(), [labels[each] for each in strongest], amounts[strongest]
    )
    return Reasons(drivers.assign(basis="links", path=paths)[_DRIVER_COLUMNS], Reasons.none().features)


def _strongest(amounts: Floats, limit: int) -> list[int]:
    """Those that push most the way that the prediction went come first."""
    push = amounts * np.sign(amounts.sum())
    return [int(each) for each in np.argsort(-push, kind="stable")[:limit] if push[each] > 0]


def _drivers(run: RunFiles, ids: Sequence[str], labels: Sequence[str], amounts: Floats) -> pd.DataFrame:
    measured = run.table("measured").set_index("id").reindex(pd.Index(ids, name="id")).reset_index()
    return measured.assign(symbol=labels, contribution=amounts, change=direction_words(measured["direction"]))


def _gates(run: RunFiles, signature: Measured, basis: str, molecule: str) -> dict[str, float]:
    """By block, if the run's network set any for this molecule."""
    for number, made in enumerate(run.record.regressions):
        if (made.omic, made.contrast, made.basis) == (signature.omic, signature.contrast, basis):
            ids = run.frame("regression_molecules")["id"].gather(run.arrays("regression")[f"{number}/molecules"])
            if (row := ids.index_of(molecule)) is not None:
                return dict(zip(made.blocks, run.arrays("predictions")[f"{number}/gates"][row].tolist(), strict=True))
    return {}


def _path(snapshot: Snapshot, blocks: Sequence[Block], members: Integers, row: int, driver: int) -> tuple[str, str]:
    """A basis, and how it joins the two: by a link of their own, or else by the block that makes them most alike."""
    start, end, links = int(members[row]), int(members[driver]), snapshot.tables.links
    if snapshot.neighbours[start, end]:
        return "links", _as_cypher(snapshot.labels, links, [start, end])
    shared = [block.features[[row]] * block.features[[driver]] for block in blocks]
    block = blocks[best := int(np.argmax([each.sum() for each in shared]))]
    if block.is_dense or block.basis == "atlas":
        title = _LIKENESS.get(block.basis, f"alike in what was {block.name}")
        return block.basis, f"{snapshot.labels[start]} -[{title}]- {snapshot.labels[end]}"
    if block.name in RELATION_LAYERS:
        links = links.filter(pl.col("type").is_in(RELATION_LAYERS[block.name][0]))
    return block.basis, _as_cypher(snapshot.labels, links, [start, int(csr_array(shared[best]).argmax()), end])


def _as_cypher(labels: Sequence[str] | np.ndarray, links: pl.DataFrame, stops: list[int]) -> str:
    """A path as Cypher draws one, with each link's sources."""
    text = str(labels[stops[0]])
    for start, end in pairwise(stops):
        found = pl.concat([links.filter(source=start, target=end), links.filter(source=end, target=start)])
        arrow = "-[ACTS_ON, through an EC number]-"
        for link in found.head(1).to_dicts():
            arrow = f"-[{link['type']}" + (f": {link['sources'].replace(';', ', ')}]-" if link["sources"] else "]-")
            if link["sources"] and link["type"] != "INTERACTS_WITH":
                arrow = f"{arrow}>" if link["source"] == start else f"<{arrow}"
        text += f" {arrow} {labels[end]}"
    return text
