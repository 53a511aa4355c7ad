"""A finished run, as pandas tables."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from moda_graph.workspace.run_files import RunFiles

if TYPE_CHECKING:
    from moda_models.gnn.model import Data

_ALWAYS_LISTED = 10


class Run:
    """The results of one study. Everything here is read from the run's files."""

    def __init__(self, files: RunFiles) -> None:
        self._files = files

    @property
    def name(self) -> str:
        return self._files.name

    @property
    def record(self) -> dict[str, Any]:
        """run.json: settings, random seed, input checksums, each contrast's design, sizes and timings."""
        return self._files.record

    @cached_property
    def scores(self) -> pd.DataFrame:
        """Every molecule of the disease network, best first."""
        return self._files.table("scores")

    @property
    def hubs(self) -> pd.DataFrame:
        """The high-scoring members of disease-related communities. Those not `measured` are predictions."""
        columns = ["id", "symbol", "name", "kind", "score", "measured", "seed", "communities"]
        return self.scores.loc[self.scores["hub"], columns].reset_index(drop=True)

    @cached_property
    def communities(self) -> pd.DataFrame:
        """Every community, best first. Only those marked `disease_related` are findings."""
        return self._files.table("communities")

    @property
    def leading_communities(self) -> pd.DataFrame:
        """The disease-related communities, and the best ten whether significant or not."""
        leading = self.communities["disease_related"].astype(bool) | (self.communities["rank"] <= _ALWAYS_LISTED)
        return self.communities[leading].reset_index(drop=True)

    @cached_property
    def edges(self) -> pd.DataFrame:
        """The relationships of the disease network, with their overlap weights."""
        return self._files.table("edges")

    @cached_property
    def importance(self) -> pd.DataFrame:
        """Every feature's statistics, per omic and contrast."""
        return self._files.table("importance")

    @cached_property
    def mapping(self) -> pd.DataFrame:
        """Every input feature's molecule, or why it has none."""
        return self._files.table("mapping")

    @property
    def hops(self) -> pd.DataFrame:
        """The network's size and measured share at 1 to 5 hops."""
        return pd.DataFrame(self.record["hops"])

    def to_pyg(self) -> "Data":
        """The network for PyTorch Geometric: `x` is kind and topology, and `y` importance, NaN where unknown."""
        import torch

        from moda_models.gnn.model import Data

        tensors = {name: torch.tensor(array) for name, array in self._files.arrays("tensors").items()}
        return Data(
            x=tensors["structure"].float(),
            y=tensors["values"][:, 0].float(),
            edge_index=torch.cat([tensors["edges"], tensors["edges"].flip(1)]).T.contiguous(),
            edge_weight=tensors["weights"].repeat(2).float(),
            seed=tensors["is_seed"],
            id=list(self._files.table("network")["id"]),
        )

    @property
    def caveats(self) -> list[str]:
        """What a reader must know before relying on the hubs and communities."""
        results, notes = self.record["results"], list(self.record["caveats"])
        if not results["disease_related"]:
            notes.append("No community is significant, so there are no hubs. The best ten communities are leads only.")
        if "differential" not in results["tests"]:
            notes.append(
                "Without samples, communities could not be tested against shuffled labels. The one test that was "
                "made also passes molecules that are merely co-expressed, so the q-values are optimistic."
            )
        if not self.record["training"]["epochs"]:
            notes.append("Too few molecules were measured to train the model, so no hidden hub is named.")
        if results["hidden_hubs"]:
            notes.append(
                "Hubs that are not measured are predictions from their neighbours; confirm them by measurement."
            )
        return notes

    def summary(self) -> str:
        """What the run used and found, in a few lines."""
        record, network, results = self.record, self.record["network"], self.record["results"]
        lines = [f"Run '{self.name}'"]
        lines += [
            f"  {omic}: {each['mapped']:,} of {each['features']:,} mapped" for omic, each in record["mapping"].items()
        ]
        for each in record["contrasts"]:
            absent = f"; {each['samples_absent']} of the study's samples are not in the file" * bool(
                each["samples_absent"]
            )
            lines.append(
                f"  {each['omic']}, {each['case']} against {each['reference']}: {each['design']}, {each['cases']} and "
                f"{each['references']} patients{absent}"
            )
        lines += [
            f"  network: {record['seeds']} seeds, {network['molecules']:,} molecules "
            f"({network['measured']:,} measured), {network['edges']:,} edges",
            f"  communities: {results['disease_related']} of {results['communities']:,} disease-related",
            f"  hubs: {results['hubs']}, of which {results['hidden_hubs']} not measured",
        ]
        return "\n".join(lines + self.caveats)

    def __repr__(self) -> str:
        return self.summary()
