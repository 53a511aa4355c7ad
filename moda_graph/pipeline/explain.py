"""Why a molecule scored as it did, or why it has no score."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from moda_graph.pipeline.feature_providers import context_behind, layer_links
from moda_graph.pipeline.mapping import one_molecule
from moda_graph.pipeline.model_inputs import member_arrays
from moda_graph.stores.store import Store
from moda_graph.views.wording import in_print, is_of_first_method, with_verdict
from moda_graph.workspace.run_files import RunFiles
from moda_models.arrays import Floats
from moda_models.context.features import Context
from moda_models.context.regression import Regression
from moda_models.skill.states import NO_SKILL, SKILL_SHOWN

NETWORK_TERM = "disease network"
_DRIVER_COLUMNS = ["id", "symbol", "contribution", "importance", "change", "predicted", "basis", "path"]
_NOTABLE_SHARE = 0.25
_MOST_NAMED = 5


@dataclass(frozen=True)
class Explanation:
    """Contributions are in units of importance, and say what the model used: they are not causes."""

    molecule: dict[str, Any]  # its row of scores.tsv; if it has none its names, with a score of NaN
    effects: pd.DataFrame  # its change in each omic and contrast
    drivers: pd.DataFrame  # the measured molecules that move its prediction most, each with its strongest path
    features: pd.DataFrame  # what each part of the context adds, and its gate: above 1, the network turned it up
    statistics: pd.DataFrame  # its own measurements
    borrowed: pd.DataFrame  # its measurements in the borrowed runs
    communities: pd.DataFrame  # the listed ones that it is in, with their direction and grade in each contrast
    standing: tuple[str, ...] = ()  # those communities in words, and what it is a hub of
    outside: str | None = None  # why it is not in the disease network

    def summary(self) -> str:
        """The score, what it rests on, and how far to trust it."""
        row = self.molecule
        title = f"{row['symbol']} ({row['name']}; {row['id']})"
        if np.isnan(row["score"]):
            unmeasured = [] if row["measured"] or row["predicted"] else ["The study did not measure it."]
            return "\n".join([f"{title}: no score", str(self.outside), *unmeasured, *self._changes()])
        title += f": score {row['score']:.3f}" + (", a hub" if row["hub"] else "")
        return "\n".join([title, *self._changes(), *self.standing, *self._basis()])

    def _changes(self) -> Iterator[str]:
        for effect in self.effects.to_dict("records"):
            where = f"{in_print(effect['omic'])}, {effect['contrast']}"
            if np.isnan(effect["p_value"]):
                yield f"{where}: too few or constant values, so not tested."
                continue
            size = f"log2 fold change {effect['log2_fold_change']:.2f}"
            if np.isnan(effect["log2_fold_change"]):
                size = f"{effect['effect_size']:.2f} standard deviations"
            verdict = effect["direction"] if effect["differential"] else "not differential"
            yield f"{where}: {verdict} ({size}, FDR {effect['fdr']:.2g})."

    def _basis(self) -> list[str]:
        row = self.molecule
        if not np.isnan(row["importance"]):
            origin = "not measured, but its flux was predicted from expression" if row["predicted"] else "measured"
            rest = self.outside or "The drivers and features show what the graph would have predicted without that."
            return [f"It was {origin}, so its score is the rank of its own importance. {rest}"]
        lines = ["It has no usable measurement, so its score is the rank of a prediction."]
        if row["skill"] == SKILL_SHOWN:
            lines.append(
                f"Of the held-out molecules predicted as high, {row['hit_rate']:.0%} proved to be in the top quarter; "
                "by chance 25% would."
            )
        else:
            verdict = "showed no skill" if row["skill"] == NO_SKILL else "could not be tested"
            lines.append(f"Predictions for the kind '{row['kind']}' {verdict} in this run, so do not rely on it.")
        # What pushes the prediction the way that it went.
        push = (self.features["contribution"] * np.sign(self.features["contribution"].sum())).clip(lower=0)
        for basis, meaning in {
            "position": "its place on the chromosome, which points to gains or losses and is no mechanism",
            "name": "molecules that are named like it, which is no mechanism",
            "connectivity": "its kind and its number of links, and so on no particular measurement",
            "borrowed": "its measurements in borrowed runs",
        }.items():
            if (share := push[self.features["basis"] == basis].sum() / (push.sum() or 1)) >= _NOTABLE_SHARE:
                lines.append(f"{share:.0%} of the prediction rests on {meaning}.")
        return lines

    def __repr__(self) -> str:
        return self.summary()


def explain(run: RunFiles, store: Store, text: str, drivers: int) -> Explanation:
    """What the run knows of the molecule with this identifier or name."""
    molecule = _find(run, store, text)

    def own_rows(table: str) -> pd.DataFrame:
        return run.optional_table(table).loc[lambda rows: rows["id"] == molecule].reset_index(drop=True)

    statistics = run.table("importance").merge(own_rows("mapping")[["omic", "feature"]].drop_duplicates())
    effects = own_rows("effects").drop(columns=["id", "symbol", "name", "kind"]).sort_values(["omic", "contrast"])
    borrowed = own_rows("borrowed").drop(columns="id").set_index("run").reset_index()
    if len(scored := own_rows("scores")):
        row = {str(key): value for key, value in scored.to_dict("records")[0].items()}
    else:
        row = {column: values[0] for column, values in store.read("describe", ids=[molecule]).collected().items()}
        measured = own_rows("measured")
        row |= {"score": np.nan, "hub": False, "predicted": bool(measured["predicted"].any())}
        row["measured"] = not (measured.empty or row["predicted"])
    outside = None if pd.notna(row.get("hop")) else _why_outside(run, row["graph_degree"], row["kind"])
    parts = _no_parts() if outside else _split_prediction(run, molecule, drivers)
    communities, tests = (
        run.table(name).loc[lambda rows: rows["community"].isin(row.get("communities", []))]
        for name in ("communities", "community_tests")
    )
    tests = tests[["community", "name", "contrast", "direction", "grade", "q_value"]].reset_index(drop=True)
    standing = tuple(_standing(communities, own_rows("hubs")["community"].tolist()))
    return Explanation(row, effects, *parts, statistics, borrowed, tests, standing, outside)


def _standing(communities: pd.DataFrame, hub_of: list[int]) -> Iterator[str]:
    is_led = communities["community"].isin(hub_of)
    for row in pd.concat([communities[is_led], communities[~is_led]]).head(_MOST_NAMED).to_dict("records"):
        role = "Hub" if row["community"] in hub_of else "Member"
        yield f"{role} of community {row['community']}, {with_verdict(row)}."
    if len(communities) > _MOST_NAMED:
        yield f"It is in {len(communities) - _MOST_NAMED} more."


def _find(run: RunFiles, store: Store, text: str) -> str:
    """The scores are searched first: that is quicker, and finds molecules that a rebuilt graph has lost."""
    scores = run.table("scores")
    for column in ("id", "symbol", "name"):
        if len(rows := scores[scores[column].str.lower() == text.strip().lower()]) == 1:
            return str(rows["id"].iloc[0])
    return one_molecule(store, text)


def _why_outside(run: RunFiles, degree: int, kind: str) -> str:
    settings = run.record.settings.network
    if degree > settings.max_degree:
        cause = f"it has {degree:,} neighbours, and network.max_degree is {settings.max_degree}"
        if not is_of_first_method(run.record):
            cause += ", above which only a seed's neighbour enters"
    elif not degree and kind != "mirna":
        cause = "the graph links it to no other molecule, miRNAs aside"
    else:
        cause = (
            f"no path of up to {settings.hops} steps that the network may take (network.hops) leads to it from a seed"
        )
    return f"It lies outside the disease network: {cause}."


def _no_parts() -> tuple[pd.DataFrame, pd.DataFrame]:
    return pd.DataFrame(columns=_DRIVER_COLUMNS), pd.DataFrame(columns=["feature", "basis", "contribution", "gate"])


def _split_prediction(run: RunFiles, molecule: str, drivers: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What the measured molecules add to a prediction, and what the parts of the context do."""
    nodes, predictions = run.frame("context_nodes"), run.arrays("predictions")
    row = nodes["id"].index_of(molecule)
    assert row is not None
    ensemble, context = context_behind(run, predictions, row)
    members = member_arrays(run, ensemble)
    if not members:
        return _no_parts()
    regressions = list(map(Regression.from_arrays, members))
    own = context.features(context.has_values)[[row]]
    gates = predictions["gates"][row, : len(context.blocks)].astype(float)
    added = gates * np.mean([each.contributions(own, context.block_of_feature)[0] for each in regressions], axis=0)
    remainder = predictions["prediction"][row] - np.mean([each.means[0] for each in regressions]) - added.sum()
    parts = pd.DataFrame(
        [(block.name, block.basis) for block in context.blocks] + [(NETWORK_TERM, "links")],
        columns=["feature", "basis"],
    ).assign(contribution=[*added, remainder], gate=[*gates, np.nan])
    parts = parts[parts["contribution"] != 0].sort_values("contribution", key=abs, ascending=False, ignore_index=True)
    slopes = np.mean([each.weights @ each.slopes(own)[0] for each in regressions], axis=0)
    strongest = _drivers(run, nodes, context, row, slopes * gates[context.block_of_feature], drivers)
    return strongest, parts


def _drivers(
    run: RunFiles, nodes: pl.DataFrame, context: Context, row: int, coefficients: Floats, limit: int
) -> pd.DataFrame:
    paths = pd.concat(
        (pd.DataFrame(each._asdict()).assign(block=block) for block, each in context.influences(row, coefficients)),
        ignore_index=True,
    )
    totals = paths.groupby("drivers")["amounts"].sum().sort_values(key=abs, ascending=False).head(limit)
    links, measured, rows = (
        dict(layer_links(run.frame("context_links"))),
        run.table("measured").set_index("id"),
        [],
    )
    for driver, total in zip(totals.index.tolist(), totals, strict=True):
        own = paths[paths["drivers"] == driver]
        position, via = own[["block", "via"]].to_numpy()[np.argmax(own["amounts"] * np.sign(total))].tolist()
        block, node = context.blocks[position], nodes.row(driver, named=True)
        importance, direction, predicted = measured[["importance", "direction", "predicted"]].loc[node["id"]]
        change = None if np.isnan(direction) else "up" if direction > 0 else "down"
        path = _describe(nodes, links[block.name], [row, driver] if via < 0 else [row, via, driver])
        rows.append((node["id"], node["label"], total, importance, change, predicted, block.basis, path))
    return pd.DataFrame(rows, columns=_DRIVER_COLUMNS)


def _describe(nodes: pl.DataFrame, links: pl.DataFrame, stops: list[int]) -> str:
    """A path as Cypher draws one, with each link's sources."""
    text = str(nodes["label"][stops[0]])
    for start, end in pairwise(stops):
        link = pl.concat([links.filter(source=start, target=end), links.filter(source=end, target=start)]).row(
            0, named=True
        )
        title = link["type"] + (f": {link['sources'].replace(';', ', ')}" if link["sources"] else "")
        arrow = f"-[{title}]-"
        if link["sources"] and link["type"] != "INTERACTS_WITH":
            arrow = f"{arrow}>" if link["source"] == start else f"<{arrow}"
        text += f" {arrow} {nodes['label'][end]}"
    return text
