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
    """Runs side by side, as `Project.compare` gives them.

    Overlap is measured by the Jaccard index, which is what two runs share divided by what either has. It is NaN where
    either run has nothing to compare, since 0 would pass for a difference. A run's pathways are those that are enriched
    in its findings.

    Attributes:
        networks: A row per `run`, with its disease network's `molecules`, `edges`, `hidden_share` (the share that was
            not measured) and `mean_path_length`, and its numbers of `hubs` and `pathways`.
        pairs: A row per two runs, with the columns `first`, `second`, `shared_hubs`, `hub_jaccard`, `shared_pathways`
            and `pathway_jaccard`.
        notes: Sentences on why an index is missing, or why the runs cannot fairly be compared.

    Examples:
        >>> second = project.publish("demo", name="second")
        >>> comparison = project.compare("demo", "second")
        >>> comparison.pairs[["first", "second", "hub_jaccard"]]
    """

    networks: pd.DataFrame
    pairs: pd.DataFrame
    notes: list[str]

    def matrix(self, column: str) -> pd.DataFrame:
        """Arrange one Jaccard index as a square table.

        Args:
            column: `hub_jaccard` or `pathway_jaccard`.

        Returns:
            A symmetric table with a row and a column per run. Its diagonal is NaN.

        Examples:
            >>> comparison.matrix("hub_jaccard")
        """
        names = list(self.networks["run"])
        half = self.pairs.pivot(index="first", columns="second", values=column).reindex(index=names, columns=names)
        return half.fillna(half.T)

    def figure(self) -> bytes:
        """Draw the Jaccard indices of hubs and of pathways as heat maps.

        Returns:
            The contents of an SVG file, for you to write.

        Examples:
            >>> Path("comparison.svg").write_bytes(comparison.figure())
        """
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
