"""From the tests of many sets in many contrasts to a grade for each, under one error budget."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from moda_models.arrays import Floats
from moda_models.importance.effects import direction_words
from moda_models.ranks import false_discovery_rates
from moda_models.sets.grades import CHANGED, FINDING, GRADES, NONE, UNTESTED
from moda_models.sets.significance import Evidence, set_tests

_LEAST_MOVED = 2

# Each contrast's omics. A study of ready measures has one contrast, without a name.
Contrasts = Mapping[str | None, Sequence[Evidence]]


def tests_in(contrasts: Contrasts, sets: csr_array, families: NDArray[np.object_]) -> pd.DataFrame:
    """As `set_tests`, with a row per `contrast` and `set`, and the set's `family`."""
    described = {"set": np.arange(sets.shape[0]), "family": families}
    tables = [set_tests(sets, omics).assign(contrast=name, **described) for name, omics in contrasts.items()]
    return pd.concat(tables, ignore_index=True)


def with_q_values(tests: pd.DataFrame) -> pd.DataFrame:
    """False discovery rates over all sets and contrasts.

    Each family of sets has an equal share of the error budget, or a hundred metabolites would drown among the genes.
    A set counts as unchanged unless two members `moved` its way: one molecule's change is not a set's.
    """
    tested = tests.dropna(subset="p_stands_out")
    rates = {name: np.full(len(tests), np.nan) for name in ("differential", "stands_out")}
    for _, family in tested.groupby("family"):
        for name, values in rates.items():
            p_values = family[f"p_{name}"]
            p_values = p_values.mask(p_values.notna() & (family["moved"] < _LEAST_MOVED), 1)
            within: Floats = false_discovery_rates(p_values.to_numpy())
            values[family.index] = np.minimum(within * tested["family"].nunique(), 1)
    return tests.assign(q_differential=rates["differential"], q_stands_out=rates["stands_out"])


def graded(tests: pd.DataFrame, alpha: float) -> pd.DataFrame:
    """The tests with `q_value`, `grade` and `direction`: the best grade first, and within it the strongest."""
    q_value = tests[["q_differential", "q_stands_out"]].max(axis=1)
    conditions = [q_value.isna(), q_value <= alpha, tests["q_differential"] <= alpha]
    level = np.select(conditions, [GRADES.index(each) for each in (UNTESTED, FINDING, CHANGED)], GRADES.index(NONE))
    tests = tests.assign(
        q_value=q_value.fillna(1.0),
        grade=np.array(GRADES, object)[level],
        level=level,
        direction=direction_words(tests["sign"]),
    )
    return tests.sort_values(["level", "strength"], ascending=[True, False], kind="stable", ignore_index=True)
