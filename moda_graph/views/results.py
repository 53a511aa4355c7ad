"""A run's tables as the views need them, each read once."""

from functools import cached_property

import numpy as np
import pandas as pd

from moda_graph.results.labels import labels_of
from moda_graph.views.changes import changes_of, with_changes
from moda_graph.views.layout import places
from moda_graph.workspace.run_files import RunFiles
from moda_models.communities.leading import leading

_MOST_DRAWN = 1200  # members, which keeps the report small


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
    def effects(self) -> pd.DataFrame:
        """Those of the disease network's molecules."""
        effects = self.files.optional_table("effects")
        return effects[effects["id"].isin(self.table("scores")["id"])]

    @cached_property
    def contrasts(self) -> list[str]:
        """In the study's order. A study of precomputed importance has none."""
        designed = [each.contrast for each in self.record.contrasts]
        return list(dict.fromkeys([*designed, *sorted(self.effects["contrast"].unique())]))

    @cached_property
    def changes(self) -> pd.DataFrame:
        """What `changes_of` makes of the effects."""
        return changes_of(self.effects)

    def changes_in(self, contrast: object) -> pd.DataFrame:
        return self.changes[self.changes["change_contrast"] == contrast]

    @cached_property
    def molecules(self) -> pd.DataFrame:
        """scores.tsv with a `label` for people and the `basis` of each score."""
        scores = self.table("scores")
        return scores.assign(label=labels_of(scores), basis=basis_of(scores))

    @cached_property
    def leading(self) -> pd.DataFrame:
        """The disease-related communities and the best ten."""
        return leading(self.table("communities")).astype({"disease_related": bool})

    @cached_property
    def drawn(self) -> pd.DataFrame:
        """As many of those as can be drawn, the disease-related first."""
        ordered = self.leading.sort_values(["disease_related", "rank"], ascending=[False, True])
        drawn = ordered[ordered["size"].cumsum().shift(fill_value=0) < _MOST_DRAWN]
        # Without a contrast there is no direction either.
        return drawn.assign(**{name: drawn[name].where(drawn[name].notna(), "") for name in ("contrast", "direction")})

    @cached_property
    def layouts(self) -> dict[int, tuple[pd.DataFrame, pd.DataFrame]]:
        """For each drawn community its molecules and its relationships.

        The molecules have `x` and `y` from -1 to 1, and their changes in the community's strongest contrast.
        """
        ids = self.drawn["members"].explode()
        molecules, edges = self.molecules[self.molecules["id"].isin(ids)], self.among(ids)
        in_contrast = {
            contrast: with_changes(molecules, self.changes_in(contrast)).set_index("id", drop=False)
            for contrast in self.drawn["contrast"].unique()
        }
        found = {}
        for row in self.drawn.to_dict("records"):
            members = pd.Index(row["members"])
            ends = np.column_stack([members.get_indexer(pd.Index(edges[end])) for end in ("source", "target")])
            is_inside = (ends >= 0).all(axis=1)
            x, y = places(len(members), ends[is_inside].tolist()).T
            placed = in_contrast[row["contrast"]].loc[members].reset_index(drop=True).assign(x=x, y=y)
            found[row["community"]] = placed, edges.iloc[np.flatnonzero(is_inside)]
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
