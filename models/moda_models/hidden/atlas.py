"""The atlas's tables as features: one vector per molecule, and its nearest neighbours by that vector."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from moda_models.arrays import Flags, Integers, Singles, column_blocks
from moda_models.hidden.blocks import standardised

_MOST_AXES = 256
_NEAREST = 50
# A molecule that varies more in a table is more surely placed by it.
_SPREAD_POWER = 0.25
# Axes are brought part of the way to equal variance, or the few leading ones would decide everything.
_WHITENING, _WHITENING_OF_NEIGHBOURS, _NOISE_FLOOR = 0.3, 0.75, 0.02


class Placed(NamedTuple):
    """One table, with the `rows` that its molecules have among all of their family."""

    rows: Integers
    level: Singles
    spread: Singles
    vectors: Singles


class Atlas(NamedTuple):
    """A row per molecule of the family; zeros for those that it does not hold."""

    holds: Flags
    axes: Singles
    levels: Singles  # how abundant and how variable each is, per table
    neighbours: csr_array


def combine(tables: Sequence[Placed], molecules: int) -> Atlas:
    """The tables side by side, on their joint principal axes."""
    counts = np.bincount(np.concatenate([each.rows for each in tables]), minlength=molecules)
    holds = counts > 0
    places, stacked, levels = np.cumsum(holds) - 1, [], []
    for table in tables:
        sureness = table.spread**_SPREAD_POWER
        stacked.append(np.zeros((holds.sum(), table.vectors.shape[1]), np.float32))
        stacked[-1][places[table.rows]] = table.vectors * (sureness / sureness.mean())[:, None]
        own = np.full((molecules, 2), np.nan)
        own[table.rows] = np.column_stack([table.level, np.log(table.spread + 0.1)])
        levels.append(standardised(own, ~np.isnan(own[:, 0])))
    joint = np.hstack(stacked) / np.sqrt(counts[holds], dtype=np.float32)[:, None]
    variances, directions = np.linalg.eigh((joint.T @ joint).astype(float))
    leading = np.flatnonzero(variances > 1e-6 * variances[-1])[::-1][:_MOST_AXES]
    on_axes, sizes = joint @ directions[:, leading].astype(np.float32), np.sqrt(variances[leading], dtype=np.float32)
    sizes += _NOISE_FLOOR * sizes[0]

    axes = np.zeros((molecules, len(leading)), np.float32)
    axes[holds] = on_axes / sizes**_WHITENING
    axes /= np.sqrt(np.square(axes).sum() / holds.sum())
    neighbours = _nearest(on_axes / sizes**_WHITENING_OF_NEIGHBOURS, np.flatnonzero(holds), molecules)
    return Atlas(holds, axes, np.hstack(levels, dtype=np.float32) / np.float32(np.sqrt(len(tables))), neighbours)


def _nearest(vectors: Singles, rows: Integers, molecules: int) -> csr_array:
    """Molecules x molecules, rows of unit length: the nearest by cosine, itself among them.

    They carry what a small group shares, which is too local for any axis.
    """
    unit = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
    count, nearest, cosines = int(np.clip(np.sqrt(len(rows)) / 2, 1, _NEAREST)), [], []
    for part in column_blocks(len(rows) // 10, len(rows)):
        likeness = unit[part] @ unit.T
        nearest.append(np.argpartition(likeness, -count, axis=1)[:, -count:].copy())
        cosines.append(np.take_along_axis(likeness, nearest[-1], axis=1))
    weights = np.vstack(cosines).clip(min=0) ** 2
    weights /= np.maximum(np.linalg.norm(weights, axis=1, keepdims=True), 1e-9)
    ends = rows.repeat(count).astype(np.int32), rows[np.vstack(nearest)].ravel().astype(np.int32)
    return csr_array((weights.ravel(), ends), (molecules, molecules))
