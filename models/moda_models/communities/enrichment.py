"""Over-representation of pathways among a community's members."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import gammaln

from moda_models.arrays import Floats, Integers
from moda_models.ranks import false_discovery_rates

_SMALLEST_PATHWAY = 2


def enrich(members: Integers, membership: csr_array, kinds: Integers) -> pd.DataFrame:
    """A row per pathway that could be tested, indexed by its column in `membership`.

    The rows of `membership` are the molecules that could have been chosen; those in no pathway do not count. Each
    kind is drawn from its own kind, or any community of metabolites would seem rich in every metabolic pathway.
    """
    annotated, sizes = np.diff(membership.indptr) > 0, membership.sum(axis=0)
    tested, members = np.flatnonzero(sizes >= _SMALLEST_PATHWAY), members[annotated[members]]
    found = membership[members].sum(axis=0)[tested].astype(int)
    hit = np.flatnonzero(found)  # the others have a p-value of 1
    chances, expected, p_values = np.ones((len(hit), 1)), np.zeros(len(tested)), np.ones(len(tested))
    for kind, drawn in zip(*np.unique(kinds[members], return_counts=True), strict=True):
        in_pool = annotated & (kinds == kind)
        inside = (in_pool @ membership)[tested].astype(float)
        chances = _convolve(chances, _hypergeometric(int(in_pool.sum()), inside[hit], int(drawn)))
        expected += drawn * inside / in_pool.sum()
    p_values[hit] = np.minimum((chances * (np.arange(chances.shape[1]) >= found[hit, None])).sum(axis=1), 1)
    columns = {"overlap": found, "expected": expected, "pathway_size": sizes[tested].astype(int), "p_value": p_values}
    return pd.DataFrame(columns | {"q_value": false_discovery_rates(p_values)}, index=tested)


def _hypergeometric(pool: int, inside: Floats, drawn: int) -> Floats:
    """Per pathway, the chance of drawing 0, 1, ... `drawn` of its members.

        P(k) = C(inside, k) C(pool - inside, drawn - k) / C(pool, drawn)

    `scipy.stats.hypergeom` gives the same, and would be slow to import for a study without samples.
    """
    distinct, rows = np.unique(inside, return_inverse=True)
    hits, sizes = np.arange(drawn + 1.0), distinct[:, None]
    return np.exp(_log_choose(sizes, hits) + _log_choose(pool - sizes, drawn - hits) - _log_choose(pool, drawn))[rows]


def _log_choose(total: Floats | int, chosen: Floats | int) -> Floats:
    return np.asarray(gammaln(total + 1) - gammaln(chosen + 1) - gammaln(total - chosen + 1))


def _convolve(first: Floats, second: Floats) -> Floats:
    # Term by term, since a Fourier transform would lose the smallest chances.
    result = np.zeros((len(first), first.shape[1] + second.shape[1] - 1))
    for shift, column in enumerate(first.T):
        result[:, shift : shift + second.shape[1]] += column[:, None] * second
    return result
