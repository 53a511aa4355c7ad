"""A run's tables as the views need them, each read once."""

from functools import cached_property

import igraph
import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from moda_graph.results.labels import labels_of
from moda_graph.workspace.run_files import RunFiles
from moda_models.arrays import Floats
from moda_models.communities.leading import leading

_MOST_DRAWN = 1200  # members, which keeps the report small
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


class Results:
    """Tables that are shared, and so must not be changed."""

    def __init__(self, files: RunFiles) -> None:
        self.files = files
        self.record = files.record
        self._tables: dict[str, pd.DataFrame] = {}

    def table(self, name: str) -> pd.DataFrame:
        """Without rows or columns if the run lacks it."""
        if name not in self._tables:
            self._tables[name] = self.files.table(name) if self.files.has_table(name) else pd.DataFrame()
        return self._tables[name]

    @property
    def is_simulated(self) -> bool:
        return set(self.record.source_versions.values()) == {"simulated"}

    @cached_property
    def statistics(self) -> pd.DataFrame:
        """importance.tsv, with a row for each molecule of a feature."""
        mapping = self.table("mapping").dropna(subset="id")[["omic", "feature", "id"]].drop_duplicates()
        return self.table("importance").merge(mapping)

    @cached_property
    def molecules(self) -> pd.DataFrame:
        """scores.tsv with a `label` for people, the `basis` of each score, and the `change` that was seen."""
        scores, statistics = self.table("scores"), self.statistics
        differential = statistics["id"][statistics["differential"]] if "differential" in statistics else ()
        return scores.assign(
            label=labels_of(scores),
            basis=basis_of(scores),
            change=np.select([scores["direction"] > 0, scores["direction"] < 0], ["up", "down"], "unknown"),
            differential=scores["id"].isin(differential),
        )

    @cached_property
    def leading(self) -> pd.DataFrame:
        """The disease-related communities and the best ten."""
        return leading(self.table("communities")).astype({"disease_related": bool})

    @cached_property
    def drawn(self) -> pd.DataFrame:
        """As many of those as can be drawn, the disease-related first."""
        ordered = self.leading.sort_values(["disease_related", "rank"], ascending=[False, True])
        return ordered[ordered["size"].cumsum().shift(fill_value=0) < _MOST_DRAWN]

    @cached_property
    def layouts(self) -> dict[int, tuple[pd.DataFrame, pd.DataFrame]]:
        """For each drawn community, its molecules with `x` and `y` from -1 to 1, and its relationships."""
        molecules, edges = self.molecules.set_index("id", drop=False), self.among(self.drawn["members"].explode())
        found = {}
        for community, members in zip(self.drawn["community"], self.drawn["members"], strict=True):
            links = edges[edges["source"].isin(members) & edges["target"].isin(members)]
            ends = [pd.Index(members).get_indexer(pd.Index(links[end])) for end in ("source", "target")]
            x, y = _places(len(members), np.column_stack(ends).tolist()).T
            found[community] = molecules.loc[members].reset_index(drop=True).assign(x=x, y=y), links
        return found

    def among(self, ids: "pd.Series[str]") -> pd.DataFrame:
        """The relationships among these molecules."""
        edges = self.table("edges")
        return edges[edges["source"].isin(ids) & edges["target"].isin(ids)]


def basis_of(molecules: pd.DataFrame) -> np.ndarray:
    """What the score of each row of network.tsv or scores.tsv rests on."""
    return np.select(
        [molecules["predicted"], molecules["importance"].notna(), molecules["measured"]],
        ["predicted flux", "measured", "no usable values"],
        "hidden",
    )


def _places(count: int, edges: list[list[int]]) -> Floats:
    """Kamada and Kawai's layout, moved to the nearest of evenly spread points so that labels have room."""
    layout = np.array(igraph.Graph(count, edges).simplify().layout_kamada_kawai().coords)
    turns = np.arange(count)
    spread = np.sqrt((turns + 0.5) / count) * np.exp(1j * _GOLDEN_ANGLE * turns)
    points = np.column_stack([spread.real, spread.imag])
    chosen = points[linear_sum_assignment(cdist(layout - layout.mean(axis=0), points, "sqeuclidean"))[1]]
    chosen -= (chosen.max(axis=0) + chosen.min(axis=0)) / 2
    return np.asarray((chosen / np.abs(chosen).max(axis=0).clip(1e-9)).round(3))
