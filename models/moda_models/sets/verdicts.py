"""From the tests of many sets in many contrasts to a grade for each, under one error budget."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from moda_models.arrays import Floats
from moda_models.importance.effects import direction_words
from moda_models.ranks import false_discovery_rates
from moda_models.sets.evidence import Evidence, Rotations
from moda_models.sets.grades import CHANGED, FINDING, GRADES, NONE, UNTESTED
from moda_models.sets.significance import set_tests

_LEAST_MOVED = 2
CAUSES_SHARE = 1 / 3  # of a run's error budget, if it tests any; the communities have the rest

# Each contrast's omics. A study of ready measures has one contrast, without a name.
Contrasts = Mapping[str | None, Sequence[Evidence]]


def tests_in(
    contrasts: Contrasts, sets: csr_array, families: NDArray[np.object_], rotations: Rotations
) -> pd.DataFrame:
    """As `set_tests`, with a row per `contrast` and `set`, in that order, and the set's `family`."""
    groups = {family: np.flatnonzero(families == family) for family in sorted(set(families))} or {"": np.zeros(0, int)}
    tables = [
        pd.concat(
            set_tests(csr_array(sets[rows]), omics, rotations).assign(contrast=name, set=rows, family=family)
            for family, rows in groups.items()
        ).sort_values("set")
        for name, omics in contrasts.items()
    ]
    return pd.concat(tables, ignore_index=True)


def with_q_values(tests: pd.DataFrame, share: float = 1) -> pd.DataFrame:
    """False discovery rates over all sets and contrasts, which together have this `share` of the error budget.

    Each family of sets has an equal part of it, or a hundred metabolites would drown among the genes.
    A set counts as unchanged unless two members `moved` its way: one molecule's change is not a set's.
    """
    p_values = tests[["p_differential", "p_family_wise", "p_stands_out"]]
    p_values = p_values.mask(p_values.notna().mul(tests["moved"] < _LEAST_MOVED, axis=0), 1)
    tested = tests[["family", "contrast"]].join(p_values).dropna(subset="p_stands_out")
    rates = pd.DataFrame(np.nan, tests.index, ["q_differential", "q_stands_out"])
    for _, family in tested.groupby("family"):
        rates.loc[family.index, "q_differential"] = _first_test_rates(family)
        rates.loc[family.index, "q_stands_out"] = false_discovery_rates(family["p_stands_out"].to_numpy())
    return tests.join((rates * tested["family"].nunique() / share).clip(upper=1))


def _first_test_rates(tests: pd.DataFrame) -> Floats:
    """A contrast that was rotated is already corrected over its sets, and takes its own share of the budget."""
    is_rotated = tests["p_family_wise"].notna()
    contrasts, others = tests["contrast"].nunique(dropna=False), tests["contrast"][~is_rotated].nunique(dropna=False)
    pooled = false_discovery_rates(tests["p_differential"].mask(is_rotated).to_numpy())
    return np.where(is_rotated, tests["p_family_wise"] * contrasts, pooled * contrasts / max(others, 1))


def graded(tests: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """The tests with `q_value`, `grade` and `direction`: the best grade first, and within it the strongest.

    A test that `lacks_yardstick` cannot tell a finding from a set that only changed.
    """
    q_value = tests[["q_differential", "q_stands_out"]].max(axis=1)
    passes, is_sure = q_value <= alpha, ~np.asarray(tests.get("lacks_yardstick", False), bool)
    conditions = [q_value.isna(), passes & is_sure, passes | (tests["q_differential"] <= alpha)]
    level = np.select(conditions, [GRADES.index(each) for each in (UNTESTED, FINDING, CHANGED)], GRADES.index(NONE))
    tests = tests.assign(
        q_value=q_value.fillna(1.0),
        grade=np.array(GRADES, object)[level],
        level=level,
        direction=direction_words(tests["sign"]),
    )
    return tests.sort_values(["level", "strength"], ascending=[True, False], kind="stable", ignore_index=True)
