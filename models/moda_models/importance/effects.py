"""One signed effect per molecule, omic and contrast, from the tests of its features."""

import numpy as np
import pandas as pd

from moda_models.arrays import Floats

_TEST = ["log2_fold_change", "effect_size", "t", "p_value", "fdr"]
_KEY = ["id", "omic", "contrast"]


def molecule_effects(tests: pd.DataFrame, molecules: pd.DataFrame, fdr: float) -> pd.DataFrame:
    """A row for each molecule in each contrast of its omic, the most significant first.

    `tests` has a row per `omic`, `contrast` and feature `position`; `molecules` gives the `id` of each `omic` and
    `position`, tested or not. A molecule's statistics are those of its best feature, with the p-value and FDR
    multiplied by the number of its features, which pays for the choice. Its ranks are means, which need no such price.
    """
    tests = tests.reindex(columns=["omic", "contrast", "position", "feature", *_TEST, "importance", "differential"])
    tests = tests.reset_index(drop=True)
    sign = np.sign(tests["log2_fold_change"].fillna(tests["effect_size"]))
    tests["evidence"] = tests["t"].abs().fillna(-tests["p_value"])
    # As `percentiles` gives them, within each omic and contrast.
    grouped = tests.groupby(["omic", "contrast"])[["evidence", "importance"]]
    ranks = (grouped.rank() - 0.5) / grouped.transform("count")
    tests = tests.assign(
        direction=direction_words(sign), signed_rank=sign * ranks["evidence"], importance=ranks["importance"]
    )

    rows = molecules[["omic", "position", "id"]].merge(tests).sort_values("evidence", ascending=False, kind="stable")
    per_molecule = rows.groupby(_KEY, sort=False)
    rows = rows.assign(
        features=per_molecule["position"].transform("size"),
        importance=per_molecule["importance"].transform("mean"),
        signed_rank=per_molecule["signed_rank"].transform("mean"),
    ).drop_duplicates(_KEY)
    rows[["p_value", "fdr"]] = rows[["p_value", "fdr"]].mul(rows["features"], axis=0).clip(upper=1)
    rows["differential"] &= rows["fdr"] < fdr

    every = molecules[["id", "omic"]].drop_duplicates().merge(tests[["omic", "contrast"]].drop_duplicates())
    effects = every.merge(rows.drop(columns=["position", "evidence"]), how="left")
    effects = effects.assign(differential=effects["differential"].eq(True), features=effects["features"].fillna(0))
    return effects.sort_values(["fdr", "p_value", *_KEY], ignore_index=True)


def strongest(effects: pd.DataFrame, per: str | list[str] = "id") -> pd.DataFrame:
    """Of each molecule's tested effects the one with the smallest FDR. Predicted flux yields to a measurement."""
    tested = effects.dropna(subset="p_value")
    order = np.lexsort([-tested["signed_rank"].abs(), tested["p_value"], tested["fdr"], tested["omic"] == "flux"])
    return tested.iloc[order].drop_duplicates(per)


def direction_words(signs: pd.Series[float] | Floats) -> np.ndarray:
    """`up` or `down`, and None where there is no sign."""
    return np.select([signs > 0, signs < 0], ["up", "down"], None)  # type: ignore[call-overload,no-any-return]
