"""Which tables of the atlas hold a study's own samples. With those, a run would test itself on itself.

Samples are known by their values alone, so names, orientation, scale and normalisation do not matter.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from moda_graph.pipeline.prepare import PreparedOmic
from moda_loaders.atlas.table import AtlasTable
from moda_loaders.errors import some_of
from moda_loaders.omics.study_file import FAMILY_OF_OMIC
from moda_models.arrays import Floats, Integers

# So many samples that each correlate so well with one of a table's are taken to be the table's. Few must agree almost
# exactly, since they differ mainly as any tumour and normal tissue do; many may have been processed in another way.
_ENOUGH_AGREEMENT = {3: 0.97, 8: 0.9}
_LEAST_SAMPLES = min(_ENOUGH_AGREEMENT)
_LEAST_MOLECULES = 30
_MOST_MOLECULES = 400
_LEAST_SPREAD = 1e-3


def tables_holding(prepared: Mapping[str, PreparedOmic], atlas: Sequence[AtlasTable]) -> list[str]:
    """The names of the tables that hold some of these omics' samples."""
    found = set()
    for name, omic in prepared.items():
        if tables := [table for table in atlas if table.family == FAMILY_OF_OMIC.get(name)]:
            mapped = omic.mapping.dropna(subset="id")
            features = mapped.set_index("id")["position"]
            features = features[features.isin(np.flatnonzero(~np.isnan(omic.values).all(axis=0)))]
            found |= {table.name for table in tables if holds(table, omic.values, features)}
    return sorted(found)


def left_out_caveat(names: Sequence[str]) -> str:
    """What a run says of them."""
    subject = "table {} holds" if len(names) == 1 else "tables {} hold"
    return (
        f"The atlas {subject.format(some_of(names, 10))} samples of this study. Such a table is left out, or the run "
        "would test itself on itself."
    )


def holds(table: AtlasTable, values: Floats, features: pd.Series[int]) -> bool:
    """Whether the table holds some of these samples x features. `features` has their positions, by molecule id."""
    sketched = pd.Index([table.ids[row] for row in table.sketched.tolist()], dtype=object)
    row_of_feature = sketched.get_indexer(features.index)
    shared = np.unique(row_of_feature[row_of_feature >= 0])
    shared = np.sort(shared[np.argsort(-table.level[table.sketched[shared]], kind="stable")[:_MOST_MOLECULES]])
    if len(shared) < _LEAST_MOLECULES:
        return False
    used = np.isin(row_of_feature, shared)
    ours = pd.DataFrame(_centred(values[:, features.to_numpy()[used]].T)).groupby(row_of_feature[used]).mean()
    return _share_samples(ours.to_numpy(), table.sketch[shared].astype(float))


def _share_samples(ours: Floats, theirs: Floats) -> bool:
    """Both are molecules x samples. Pairs that agree least are dropped in turn, since the two may overlap in part."""
    here, there = _likeliest_pairs(ours, theirs)
    while len(here) >= _LEAST_SAMPLES:
        correlations = _paired_correlations(ours[:, here], theirs[:, there])
        if any((correlations >= least).sum() >= samples for samples, least in _ENOUGH_AGREEMENT.items()):
            return True
        kept = np.argsort(-correlations, kind="stable")[: 3 * len(here) // 4]
        here, there = here[kept], there[kept]
    return False


def _likeliest_pairs(ours: Floats, theirs: Floats) -> tuple[Integers, Integers]:
    """The columns of each that are one another's closest."""
    correlations = _profiles(ours).T @ _profiles(theirs)
    closest = correlations.argmax(axis=1)
    mutual = np.flatnonzero(correlations.argmax(axis=0)[closest] == np.arange(len(closest)))
    return mutual, closest[mutual]


def _paired_correlations(ours: Floats, theirs: Floats) -> Floats:
    """Column by column. Centred and scaled on these columns alone, the same samples have the same profiles."""
    missing = np.isnan(ours) | np.isnan(theirs)
    ours, theirs = (_centred(np.where(missing, np.nan, each)) for each in (ours, theirs))
    varies = (_spread(ours) > _LEAST_SPREAD) & (_spread(theirs) > _LEAST_SPREAD)
    varies &= (~missing).sum(axis=1) >= _LEAST_SAMPLES
    if varies.sum() < _LEAST_MOLECULES:
        return np.zeros(ours.shape[1])
    correlations: Floats = (_profiles(ours[varies]) * _profiles(theirs[varies])).sum(axis=0)
    return correlations


def _profiles(values: Floats) -> Floats:
    """Each sample's standard scores at unit length, without its own level, and 0 where missing."""
    levelled = _centred(_centred(values).T).T
    scores = np.nan_to_num(levelled / np.maximum(_spread(levelled), _LEAST_SPREAD)[:, None])
    profiles: Floats = scores / np.maximum(np.linalg.norm(scores, axis=0), _LEAST_SPREAD)
    return profiles


def _centred(values: Floats) -> Floats:
    centred: Floats = values - _row_means(values)[:, None]
    return centred


def _spread(centred: Floats) -> Floats:
    return np.sqrt(_row_means(centred**2))


def _row_means(values: Floats) -> Floats:
    """Of the values that are there; 0 for a row with none."""
    present = ~np.isnan(values)
    means: Floats = values.sum(axis=1, where=present) / np.maximum(present.sum(axis=1), 1)
    return means
