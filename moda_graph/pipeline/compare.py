"""Runs side by side: is what was found specific to its disease?"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from moda_graph.stores.store import Store
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.errors import InputError
from moda_models.network.topology import mean_path_length


@dataclass(frozen=True)
class Comparison:
    """A Jaccard index is NaN where either run has nothing to compare, since 0 would pass for a difference."""

    networks: pd.DataFrame  # a row per run
    pairs: pd.DataFrame  # a row per two runs: Jaccard indices of their hubs and of their pathways
    notes: list[str]

    def matrix(self, column: str) -> pd.DataFrame:
        """`hub_jaccard` or `pathway_jaccard` as runs x runs."""
        names = list(self.networks["run"])
        half = self.pairs.pivot(index="first", columns="second", values=column).reindex(index=names, columns=names)
        return half.fillna(half.T)

    def figure(self) -> bytes:
        """Both matrices as heat maps, in SVG."""
        from moda_graph.views.figures.comparison import heat_maps

        return heat_maps(
            {f"{name.title()}s, Jaccard index": self.matrix(f"{name}_jaccard") for name in ("hub", "pathway")}
        ).render()

    def __repr__(self) -> str:
        return "\n\n".join(
            [*(each.round(3).to_string(index=False) for each in (self.networks, self.pairs)), *self.notes]
        )


def compare(store: Store, names: Sequence[str]) -> Comparison:
    """A run's pathways are those enriched in its disease-related communities."""
    if len(names) < 2:
        raise InputError("A comparison needs two runs or more; `moda runs` lists them.")
    found, networks, graphs = {}, [], set()
    for run in (store.read_run(name, ["scores.tsv", "enrichment.tsv", "tensors.safetensors"]) for name in names):
        inside, network = run.table("scores").dropna(subset="hop"), run.record.network
        found[run.name] = {"hub": hub_ids(run), "pathway": _pathways(run)}
        graphs.add(run.record.graph_fingerprint)
        networks.append(
            {"run": run.name, "molecules": network.molecules, "edges": network.edges}
            | {"hidden_share": 1 - inside["measured"].mean()}
            | {"mean_path_length": mean_path_length(len(inside), run.arrays("tensors")["edges"])}
            | {f"{name}s": len(each) for name, each in found[run.name].items()}
        )
    pairs = []
    for first, second in combinations(found, 2):
        row: dict[str, object] = {"first": first, "second": second}
        for name, ours in found[first].items():
            theirs = found[second][name]
            row |= {
                f"shared_{name}s": len(ours & theirs),
                f"{name}_jaccard": jaccard(ours, theirs) if ours and theirs else np.nan,
            }
        pairs.append(row)
    notes = [
        f"'{name}' has no {what}, so no index of {what}s."
        for name, sets in found.items()
        for what in sets
        if not sets[what]
    ]
    if len(graphs) > 1:
        notes.append("These runs were made on different graphs, which alone makes their results differ.")
    return Comparison(pd.DataFrame(networks), pd.DataFrame(pairs), notes)


def hub_ids(run: RunFiles) -> set[str]:
    scores = run.table("scores")
    return set(scores.loc[scores["hub"], "id"])


def jaccard(first: set[str], second: set[str]) -> float:
    return len(first & second) / len(first | second) if first | second else np.nan


def _pathways(run: RunFiles) -> set[str]:
    table = run.table("enrichment")
    return set(table.loc[table["disease_related"], "pathway"])
