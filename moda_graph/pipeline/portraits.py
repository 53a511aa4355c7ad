"""What the report shows of a measured molecule besides its tests: its values, other names and enzymes."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray

from moda_graph.pipeline.sets.knowledge import acts_on
from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.schema import family_of_id
from moda_models.arrays import centred
from moda_models.importance.design import Design
from moda_models.sets.membership import members_of

_MOST_SAMPLES_A_SIDE = 60
_MOST_MEMBERS = 3000
_STEPS_A_DEVIATION = 10
_KEY = ["omic", "contrast", "feature", "t"]


class Values(NamedTuple):
    """One omic in one contrast. The sides are the reference's and the case's, or those of `Outcome.is_upper`."""

    summary: pd.DataFrame  # per feature, the mean and standard deviation of each side
    scores: NDArray[np.int8]  # features x some of the samples, the lower side first; -128 where missing
    lower: int  # how many of those samples are on that side


def values_of(design: Design) -> Values:
    outcome, summary, chosen = design.outcome, {}, []
    for name, side in (("lower", ~outcome.is_upper), ("upper", outcome.is_upper)):
        own = design.values[side]
        count = np.count_nonzero(~np.isnan(own), axis=0)
        summary[f"{name}_mean"] = np.nansum(own, axis=0) / np.where(count, count, np.nan)
        summary[f"{name}_sd"] = np.linalg.norm(centred(own), axis=0) / np.sqrt(np.where(count > 1, count - 1, np.nan))
        rows = np.flatnonzero(side)[np.argsort(outcome.response[side], kind="stable")]
        chosen.append(rows[np.linspace(0, len(rows) - 1, min(len(rows), _MOST_SAMPLES_A_SIDE)).astype(int)])
    shown = design.values[np.concatenate(chosen)]
    deviations = centred(shown)
    steps = (_STEPS_A_DEVIATION * deviations / deviations.std(axis=0).clip(1e-9)).round().clip(-127, 127)
    return Values(pd.DataFrame(summary), np.where(np.isnan(shown), -128, steps).astype(np.int8).T, len(chosen[0]))


def add_values(run: RunFiles, features: pd.DataFrame, values: dict[tuple[str, str], Values]) -> None:
    """Add values.parquet, from the feature that gave each effect. Only the best communities' members keep samples."""
    effects = run.table("effects").dropna(subset="t")[["id", *_KEY]]
    effects = effects.merge(features[[*_KEY, "position"]].drop_duplicates(_KEY))
    members = run.table("measured_communities")["members"].explode().drop_duplicates().head(_MOST_MEMBERS)
    parts = []
    for (omic, contrast), own in values.items():
        rows = effects[(effects["omic"] == omic) & (effects["contrast"] == contrast)]
        positions, is_member = rows["position"].to_numpy(), pl.Series(rows["id"].isin(members).to_numpy())
        part = pl.from_pandas(own.summary.iloc[positions].astype(np.float32)).with_columns(
            id=pl.Series(rows["id"].to_list(), dtype=pl.String),
            omic=pl.lit(omic),
            contrast=pl.lit(contrast),
            lower_samples=own.lower,
            samples=pl.when(is_member).then(pl.Series(own.scores[positions]).arr.to_list()),
        )
        parts.append(part)
    run.put_frame("values", pl.concat(parts))


def add_names(run: RunFiles, snapshot: Snapshot) -> None:
    """Add names.parquet: each measured molecule's `synonyms`, and the `genes` that act on a metabolite."""
    ids = run.table("measured")["id"].to_list()
    known = pl.concat(snapshot.resolver.molecules(family) for family in sorted(set(map(family_of_id, ids))))
    synonyms = pl.concat_list(pl.col("other_names", "synonyms").fill_null([])).list.unique(maintain_order=True)
    names = pl.DataFrame({"id": ids}).join(known.select("id", synonyms=synonyms), on="id", maintain_order="left")
    metabolites = names["id"].filter(snapshot.families[snapshot.rows_of(names["id"].to_list())] == "metabolite")
    enzymes = (
        members_of(acts_on(snapshot).T.tocsr()[snapshot.rows_of(metabolites.to_list())]) if len(metabolites) else []
    )
    genes = pl.DataFrame(
        {"id": metabolites, "genes": [snapshot.labels[each].tolist() for each in enzymes]},
        {"id": pl.String, "genes": pl.List(pl.String)},
    )
    run.put_frame("names", names.join(genes, on="id", how="left", maintain_order="left"))
