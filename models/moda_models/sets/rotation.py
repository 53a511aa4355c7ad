"""The first test for very small studies, corrected over all sets by rotating the samples (Langsrud 2005).

With three samples a group, a set's own variance is so uncertain that among a thousand sets some always have a huge t,
and a false discovery rate lets nothing through. But such data have few dimensions, and rotating them shows how large
the best set's statistic gets by chance.
"""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from moda_models.arrays import Flags, Floats
from moda_models.sets.evidence import Rotations, Samples

MOST_FREEDOM = 6  # four against four, or seven pairs; with more, the false discovery rate finds more
_CELLS_AT_ONCE = 1_000_000


def family_wise_p_values(
    sets: csr_array, omics: Sequence[Samples], voices: Flags, sign: Floats, rotations: Rotations
) -> Floats:
    """Per set, the share of rotations in which the best set's statistic is as large as its own, in its direction.

    `voices` is omics x sets.
    """
    # A draw per unit, so that the omics of one patient turn alike.
    units = 1 + max(int(omic.units.max()) for omic in omics)
    draws = np.random.default_rng(rotations.random_seed).standard_normal((rotations.number, units))
    weights = [csr_array(sets @ omic.votes) for omic in omics]

    def statistics(part: Floats | None) -> Floats:
        each = (
            omic.model.rotated_sums(own, None if part is None else part[:, omic.units]) * voice[:, None]
            for omic, own, voice in zip(omics, weights, voices, strict=True)
        )
        return np.asarray(sum(each) / np.sqrt(voices.sum(axis=0))[:, None])

    parts = np.array_split(draws, 1 + len(draws) * sets.shape[0] // _CELLS_AT_ONCE)
    best = np.sort(np.concatenate([np.abs(statistics(part)).max(axis=0) for part in parts if len(part)]))
    as_large = len(best) - np.searchsorted(best, statistics(None)[:, 0] * sign)
    return np.asarray((1 + as_large) / (1 + len(best)))
