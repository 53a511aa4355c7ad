"""Which of the thousands of tested communities a run lists."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from moda_graph.pipeline.sets.knowledge import MIXED
from moda_models.arrays import Flags, Integers
from moda_models.communities.leading import ALWAYS_LISTED
from moda_models.sets.grades import CHANGED, FINDING
from moda_models.sets.membership import sizes_of
from moda_models.sets.repeats import representatives, share_of_smaller

_REPEAT = 0.5
# Where most molecules change, so do a thousand communities. This many are listed per contrast and family.
_MOST_CHANGED = 30


def without_repeats(sets: csr_array, tests: pd.DataFrame) -> pd.DataFrame:
    """Each community's best test, without those that half repeat a better one which says the same."""
    best = tests.drop_duplicates("set").reset_index(drop=True)
    sets, is_mixed = csr_array(sets[best["set"].to_numpy()]), (best["family"] == MIXED).to_numpy()
    says_the_same = _agreement(tests, best)

    def stands_for(better: int, worse: Integers) -> Flags:
        return np.asarray(says_the_same(better, worse) & (is_mixed[better] | ~is_mixed[worse]))

    kept = np.unique(representatives(sets, share_of_smaller, _REPEAT, stands_for))
    # Genes that are also reported with their metabolites need no row of their own, even a better one.
    kept = kept[np.argsort(~is_mixed[kept], kind="stable")]

    def extends(mixed: int, others: Integers) -> Flags:
        return np.asarray(says_the_same(int(kept[mixed]), kept[others]) & (sizes[kept[others]] < sizes[kept[mixed]]))

    sizes = sizes_of(sets)
    return best.iloc[np.sort(kept[np.unique(representatives(sets[kept], share_of_smaller, 1, extends))])]


def _agreement(tests: pd.DataFrame, best: pd.DataFrame) -> Callable[[int, Integers], Flags]:
    """Whether one of the `best` goes the way of others, in their own contrasts and with as good a grade."""
    contrasts = pd.Index(tests["contrast"].unique())
    places = (
        pd.Index(best["set"]).get_indexer(pd.Index(tests["set"])),
        contrasts.get_indexer(pd.Index(tests["contrast"])),
    )
    sign, level = np.zeros((2, len(best), len(contrasts)))
    sign[places], level[places] = tests["sign"].fillna(0), tests["level"]
    own = contrasts.get_indexer(pd.Index(best["contrast"]))

    def agrees(one: int, others: Integers) -> Flags:
        there = own[others]
        return np.asarray((sign[one, there] == sign[others, there]) & (level[one, there] <= level[others, there]))

    return agrees


def is_listed(distinct: pd.DataFrame) -> pd.Series[bool]:
    place = distinct.groupby(["contrast", "family", "grade"], dropna=False).cumcount()
    is_changed = (distinct["grade"] == CHANGED) & (place < _MOST_CHANGED)
    return (distinct["grade"] == FINDING) | is_changed | (np.arange(len(distinct)) < ALWAYS_LISTED)
