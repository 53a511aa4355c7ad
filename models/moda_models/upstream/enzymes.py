"""Which enzymes' metabolites moved as the enzyme would move them."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from moda_models.arrays import Floats, places_in_groups
from moda_models.upstream.reactions import Effects, Rules

_MEDIAN_OF_NORMAL = 0.6745  # of the absolute value
_FEWEST_FOR_SPREAD = 20
_LEAST_FROM_PARTNERS = 0.002
_LEAST_SHARE = 0.2  # of a gene's largest weight
_MOST_TARGETS = 20
_CONTENDERS = 100


class Scores(NamedTuple):
    targets: csr_array  # genes x features
    activity: Floats  # genes x signatures: its targets' mean change, in the signature's units, substrates reversed
    evidence: Floats


def score_enzymes(effects: Effects, partners: csr_array, values: Floats, rules: Rules) -> Scores:
    """`effects` are genes x features, `partners` genes x genes, and `values` features x signatures."""
    is_measured = ~np.isnan(values)
    knee = rules.tempered_from * _spreads(values)
    # Small changes count for next to nothing, and an absurd one for little more than a large one.
    tempered = np.nan_to_num(np.sign(values) * np.log1p((values / knee) ** 2))

    # A subunit, or what supplies a cofactor, shows in its partners' metabolites.
    shares = csr_array(diags_array(rules.partners / np.maximum(partners.sum(axis=1), 1)) @ partners)
    # A block makes something pile up, so for the direction a metabolite of no known side is taken as a substrate.
    signed = effects.directed - effects.undirected
    borrowed = shares @ signed
    borrowed.data[np.abs(borrowed.data) < _LEAST_FROM_PARTNERS] = 0
    targets = _strongest(csr_array(signed + borrowed))
    own = np.abs(effects.directed @ tempered) + effects.undirected @ np.abs(tempered)
    evidence = own + shares @ own

    weight = abs(targets) @ is_measured
    weight[weight == 0] = np.nan
    mean = targets @ tempered / weight
    evidence[np.isnan(weight)] = np.nan
    activity = np.sign(mean) * np.sqrt(np.expm1(np.abs(mean))) * knee
    return Scores(targets, activity, _explained_away(evidence, targets, rules.explaining_away))


def _spreads(values: Floats) -> Floats:
    """Where most things changed, a change must be larger to stand out. A short list may hold only what changed."""
    spreads = np.ones(values.shape[1])
    is_long = (~np.isnan(values)).sum(axis=0) >= _FEWEST_FOR_SPREAD
    if is_long.any():
        spreads[is_long] = np.nanmedian(np.abs(values[:, is_long]), axis=0) / _MEDIAN_OF_NORMAL
    return np.maximum(spreads, 1)


def _strongest(weights: csr_array) -> csr_array:
    """Each row's few largest weights."""
    weights.eliminate_zeros()
    weights.sort_indices()
    rows, sizes = weights.tocoo().row.astype(np.int64), np.abs(weights.data)
    order = np.lexsort((-sizes, rows))
    largest = sizes[order[weights.indptr[rows]]]
    weights.data[order[(places_in_groups(rows) >= _MOST_TARGETS) | (sizes[order] < _LEAST_SHARE * largest)]] = 0
    weights.eliminate_zeros()
    return weights


def _explained_away(evidence: Floats, targets: csr_array, strength: float) -> Floats:
    """Among the best genes, one loses its lead as far as better ones have the same targets. Equals lose alike."""
    if not evidence.size:
        return evidence
    known = np.nan_to_num(evidence)
    count = min(_CONTENDERS, len(known))
    best = np.argpartition(-known, count - 1, axis=0)[:count]
    contenders, places = np.unique(best, return_inverse=True)
    directions = targets[contenders].toarray().astype(np.float32)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True).clip(1e-12)
    overlap = (directions @ directions.T) ** 2
    for column, (genes, among) in enumerate(zip(best.T, places.reshape(best.shape).T, strict=True)):
        scores = known[genes, column]
        is_better = scores > scores[:, None] * (1 + 1e-9)
        rivals = (overlap[np.ix_(among, among)] * is_better).sum(axis=1)
        floor = scores.min() if count < len(known) else 0
        evidence[genes, column] -= (scores - floor) * (1 - (1 + rivals) ** -strength)
    return evidence
