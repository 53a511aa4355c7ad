"""hidden.tsv, and what the forecasts say of the disease network's molecules."""

import numpy as np
import pandas as pd

from moda_graph.pipeline.hidden.self_check import figures
from moda_graph.results.record import BORROWED, GRAPH, Holdout
from moda_loaders.schema import FAMILY_OF_KIND
from moda_models.arrays import Flags, Floats
from moda_models.importance.effects import direction_words
from moda_models.ranks import percentiles
from moda_models.skill.states import ABOVE_CHANCE

_GROUP = ["contrast", "basis", "kind"]
_SIGNED = ["t", "change", "low", "high", "direction_probability"]
_DIGITS = 4


def hidden_table(forecasts: pd.DataFrame) -> pd.DataFrame:
    """Those with skill first, and among them those that are expected to have changed most."""
    is_judge = forecasts["truth"].notna()
    verdicts = pd.DataFrame(
        [
            dict(zip(_GROUP, key, strict=True)) | figures(rows)
            for key, rows in forecasts[is_judge].groupby(_GROUP, dropna=False)
        ],
        columns=[*_GROUP, "state", "model", "molecules"],
    ).rename(columns={"state": "skill", "model": "correlation", "molecules": "held_out"})
    hidden = forecasts[~is_judge].merge(verdicts.astype(dict.fromkeys(_GROUP, object))).rename(columns={"value": "t"})
    families = [hidden["contrast"], hidden["kind"].map(FAMILY_OF_KIND)]
    hidden["score"] = hidden.groupby(families, dropna=False)["size"].transform(
        lambda each: percentiles(each.to_numpy())
    )
    hidden.loc[hidden["unit"].isna(), _SIGNED] = np.nan
    hidden = hidden.assign(direction=direction_words(hidden["t"]), is_able=hidden["skill"].isin(ABOVE_CHANCE))
    hidden = hidden.sort_values(["is_able", "score", "id"], ascending=[False, False, True], ignore_index=True)
    # Adding zero turns a rounded -0 into 0.
    hidden[[*_SIGNED, "hit_rate"]] = hidden[[*_SIGNED, "hit_rate"]].astype(float).round(_DIGITS) + 0.0
    return hidden.round({"score": _DIGITS + 2})


def in_network(forecasts: pd.DataFrame, walk: Floats, holdout: Holdout) -> dict[str, Floats | Flags]:
    """Per molecule of the disease network, over all contrasts. Where nothing was forecast, the `walk` stands in."""
    rows = forecasts[forecasts["truth"].isna() & (forecasts["place"] >= 0)]
    rows = rows.assign(
        borrowed=rows["basis"] == BORROWED,
        without_atlas=(rows["basis"] == GRAPH) & rows["kind"].isin(holdout.without_atlas),
    )
    columns = ["prediction", "spread", "hit_rate", "borrowed", "without_atlas"]
    means = rows[columns].astype(float).groupby(rows["place"]).mean().reindex(range(len(walk)))
    walked = means["prediction"].isna().to_numpy()
    return {
        "prediction": np.where(walked, walk, means["prediction"]),
        **{name: means[name].to_numpy() for name in ("spread", "hit_rate")},
        **{name: means[name].gt(0).to_numpy() for name in ("borrowed", "without_atlas")},
        "walked": walked,
    }
