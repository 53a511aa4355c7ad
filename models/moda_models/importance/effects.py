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
    A molecule that `is_class` has those of its median feature instead, as `_of_classes` explains.
    """
    statistics = [*_TEST, *tests.columns.intersection(["coefficient"]), "importance", "differential"]
    tests = tests.reindex(columns=["omic", "contrast", "position", "feature", *statistics])
    tests = tests.reset_index(drop=True)
    sign = np.sign(tests["log2_fold_change"].fillna(tests["effect_size"]))
    tests["evidence"] = tests["t"].abs().fillna(-tests["p_value"])
    # As `percentiles` gives them, within each omic and contrast.
    grouped = tests.groupby(["omic", "contrast"])[["evidence", "importance"]]
    ranks = (grouped.rank() - 0.5) / grouped.transform("count")
    tests = tests.assign(
        direction=direction_words(sign), signed_rank=sign * ranks["evidence"], importance=ranks["importance"]
    )

    rows = molecules.reindex(columns=["omic", "position", "id", "is_class"]).merge(tests)
    rows = rows.sort_values("evidence", ascending=False, kind="stable")
    per_molecule = rows.groupby(_KEY, sort=False)
    rows = rows.assign(
        features=per_molecule["position"].transform("size"),
        importance=per_molecule["importance"].transform("mean"),
        signed_rank=per_molecule["signed_rank"].transform("mean"),
    )
    is_class = rows.pop("is_class").eq(True).groupby([rows[each] for each in _KEY]).transform("any")
    best = rows[~is_class].drop_duplicates(_KEY)
    rows = pd.concat([best.assign(price=best["features"]), _of_classes(rows[is_class])])
    rows[["p_value", "fdr"]] = rows[["p_value", "fdr"]].mul(rows.pop("price"), axis=0).clip(upper=1)
    rows["differential"] &= rows["fdr"] < fdr

    every = molecules[["id", "omic"]].drop_duplicates().merge(tests[["omic", "contrast"]].drop_duplicates())
    effects = every.merge(rows.drop(columns=["position", "evidence"]), how="left")
    effects = effects.assign(differential=effects["differential"].eq(True), features=effects["features"].fillna(0))
    return effects.sort_values(["fdr", "p_value", *_KEY], ignore_index=True)


def _of_classes(rows: pd.DataFrame) -> pd.DataFrame:
    """Of each class's species, which come strongest first, the one that speaks for it, and the `price` of its p-value.

    A class has changed as far as most of its species, and at least two, have in one direction. The k-th smallest of n
    p-values times n / k is a p-value under any correlation (Rüger 1978). A class without such a majority has p = 1.
    """
    needed = (rows["features"] // 2 + 1).clip(lower=2)
    completes = rows.groupby([*_KEY, "direction"]).cumcount() + 1 == needed
    rows = rows.assign(price=rows["features"] / needed)
    undecided = rows.drop_duplicates(_KEY, keep="last").assign(p_value=1.0, fdr=1.0, price=1.0)
    return pd.concat([rows[completes], undecided]).drop_duplicates(_KEY)


def strongest(effects: pd.DataFrame, per: str | list[str] = "id") -> pd.DataFrame:
    """Of each molecule's tested effects the one with the smallest FDR. Predicted flux yields to a measurement."""
    tested = effects.dropna(subset=["p_value", "signed_rank"], how="all")  # a list has no p-values
    order = np.lexsort([-tested["signed_rank"].abs(), tested["p_value"], tested["fdr"], tested["omic"] == "flux"])
    return tested.iloc[order].drop_duplicates(per)


def direction_words(signs: pd.Series[float] | Floats) -> np.ndarray:
    """`up` or `down`, and None where there is no sign."""
    return np.select([signs > 0, signs < 0], ["up", "down"], None)  # type: ignore[call-overload,no-any-return]
