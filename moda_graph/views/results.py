"""A run's tables as the views need them, each read once."""

from functools import cached_property

import numpy as np
import pandas as pd
import polars as pl

from moda_graph.results.labels import labels_of
from moda_graph.views import listings
from moda_graph.views.changes import changes_of, with_changes
from moda_graph.views.layout import places
from moda_graph.workspace.run_files import RunFiles
from moda_models.communities.leading import leading

_MOST_DRAWN = 1200  # members, which keeps the report small
_FOREMOST = 10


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
    def names(self) -> pl.DataFrame:
        """names.parquet, which release 0.3.0 did not write."""
        if "names.parquet" in self.files.contents:
            return self.files.frame("names")
        return pl.DataFrame(schema={"id": pl.String} | dict.fromkeys(("synonyms", "genes"), pl.List(pl.String)))

    @cached_property
    def values(self) -> pl.DataFrame:
        """values.parquet, which only the workspace that made a run with samples has."""
        return self.files.frame("values") if "values.parquet" in self.files.contents else pl.DataFrame()

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Those of the scored molecules."""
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
    def foremost(self) -> pd.DataFrame:
        """The best ten communities, and the best graded one of each contrast and family."""
        return listings.foremost(self.table("communities"), _FOREMOST, each=1)

    @cached_property
    def drawn(self) -> pd.DataFrame:
        """Those, the communities that give hubs, and as many other findings as there is room for; best first."""
        communities = self.table("communities")
        is_needed = communities["community"].isin([*self.foremost["community"], *self.table("hubs")["community"]])
        others = leading(communities[~is_needed])
        room = _MOST_DRAWN - communities.loc[is_needed, "size"].sum()
        drawn = pd.concat([communities[is_needed], others[others["size"].cumsum() <= room]]).sort_values("rank")
        # Without a contrast there is no direction either.
        return drawn.assign(**{name: drawn[name].where(drawn[name].notna(), "") for name in ("contrast", "direction")})

    @cached_property
    def layouts(self) -> dict[int, tuple[pd.DataFrame, pd.DataFrame]]:
        """For each drawn community its molecules and its links.

        The molecules have `x` and `y` from -1 to 1, and their changes in the community's strongest contrast.
        """
        ids = self.drawn["members"].explode()
        molecules, edges = self.molecules[self.molecules["id"].isin(ids)], self.among(ids)
        in_contrast = {
            contrast: with_changes(molecules, self.changes_in(contrast)).set_index("id", drop=False)
            for contrast in self.drawn["contrast"].unique()
        }
        every, found = pd.Index(ids.unique()), {}
        numbered = np.column_stack([every.get_indexer(pd.Index(edges[end])) for end in ("source", "target")])
        for row in self.drawn.to_dict("records"):
            members = pd.Index(row["members"])
            ends = members.get_indexer(every)[numbered]
            is_inside = (ends >= 0).all(axis=1)
            x, y = places(len(members), ends[is_inside].tolist()).T
            placed = in_contrast[row["contrast"]].loc[members].reset_index(drop=True).assign(x=x, y=y)
            found[row["community"]] = placed, edges.iloc[np.flatnonzero(is_inside)]
        return found

    def among(self, ids: pd.Series[str]) -> pd.DataFrame:
        """The links among these molecules, within a community."""
        edges = self.table("community_edges")
        return edges[edges["source"].isin(ids) & edges["target"].isin(ids)]


def basis_of(molecules: pd.DataFrame) -> np.ndarray:
    """What the score of each row of network.tsv or scores.tsv rests on."""
    return np.select(
        [molecules["predicted"], molecules["importance"].notna(), molecules["measured"]],
        ["predicted flux", "measured", "no usable values"],
        "hidden",
    )
