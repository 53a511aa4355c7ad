"""Enzymes and transporters as causes, read from the metabolites around them."""

from functools import lru_cache

import numpy as np
import pandas as pd
import polars as pl
from scipy.sparse import csr_array, hstack, sparray

from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.pipeline.upstream.metabolism import Metabolism, read_metabolism
from moda_graph.pipeline.upstream.reporters import keys_of, reported
from moda_graph.pipeline.upstream.signatures import Judged, Signatures
from moda_models.arrays import Floats, Integers
from moda_models.sets.membership import from_pairs
from moda_models.upstream.enzymes import score_enzymes
from moda_models.upstream.reactions import Effects, Rules, effects_on_features, effects_on_metabolites

RULES = Rules()


def judge(snapshot: Snapshot, signatures: Signatures, rules: Rules = RULES) -> Judged:
    """Every gene that acts on a metabolite. A reporter that is no molecule of the graph is evidence, but no target."""
    metabolism, effects = _metabolism(snapshot, rules)
    nodes, values = signatures.per_molecule
    is_placed = np.isin(nodes, metabolism.metabolites) & ~np.isnan(values).all(axis=1)
    nodes, values = nodes[is_placed], values[is_placed]
    places, columns = np.searchsorted(metabolism.metabolites, nodes), np.arange(len(nodes))
    loose_reports, loose_values = _loose_reporters(metabolism, signatures)

    # The features are the molecules, and then the loose reporters.
    reports = csr_array(hstack([metabolism.reports[:, places], loose_reports]))
    seen = effects_on_features(
        effects, metabolism.reactions, from_pairs(places, columns, reports.shape), reports, rules
    )
    scores = score_enzymes(seen, metabolism.reactions.partners, np.vstack([values, loose_values]), rules)
    to_nodes = from_pairs(columns, nodes, (reports.shape[1], len(snapshot.ids)))
    return Judged(metabolism.genes, csr_array(scores.targets @ to_nodes), scores.activity, scores.evidence)


def route(snapshot: Snapshot, gene: int, metabolite: int) -> list[int]:
    """The nodes from a gene to one of its targets, both included; none if there is no such route.

    On the way may be a partner of the gene, an EC number, and a metabolite that is converted to or from the next.
    A last step that is no relationship of the graph means "reports on".
    """
    metabolism, effects = _metabolism(snapshot, RULES)
    if gene not in metabolism.genes or metabolite not in metabolism.metabolites:
        return []
    reactions = metabolism.reactions
    start, end = np.searchsorted(metabolism.genes, gene), np.searchsorted(metabolism.metabolites, metabolite)
    weights = abs(effects.directed) + effects.undirected
    is_parent = _row(metabolism.reports.T, end)
    reach = _row(weights.T, end) + weights @ is_parent

    genes, steps = [start], [end]
    if not reach[start]:
        if not (by_partner := reach * _row(reactions.partners, start)).any():
            return []
        genes.append(by_partner.argmax())
    near, is_own = _row(weights, genes[-1]), _row(reactions.support, genes[-1]) > 0
    if not is_own[end] and (near * is_parent).any():
        steps.insert(0, (near * is_parent).argmax())
    if not is_own[steps[0]]:
        is_neighbour = _row(reactions.conversions + reactions.conversions.T, steps[0]) > 0
        steps.insert(0, (near * is_own * is_neighbour).argmax())
    before, after = metabolism.genes[genes].tolist(), metabolism.metabolites[steps].tolist()
    return [*before, *_ec_number(snapshot, before[-1], after[0]), *after]


def has_side(snapshot: Snapshot, nodes: list[int]) -> bool:
    """Whether the gene on this route is known to raise or lower its last node. A transporter may do either."""
    metabolism, effects = _metabolism(snapshot, RULES)
    gene = np.searchsorted(metabolism.genes, next(each for each in reversed(nodes) if each in metabolism.genes))
    end = np.searchsorted(metabolism.metabolites, nodes[-1])
    directed = np.abs(_row(effects.directed, gene))
    return bool(directed[end] or directed @ _row(metabolism.reports.T, end))


@lru_cache(maxsize=1)
def _metabolism(snapshot: Snapshot, rules: Rules) -> tuple[Metabolism, Effects]:
    metabolism = snapshot.cached(read_metabolism)
    return metabolism, effects_on_metabolites(metabolism.reactions, rules)


def _row(matrix: sparray, row: np.intp) -> Floats:
    return np.asarray(csr_array(matrix)[[row]].toarray().ravel(), float)


def _loose_reporters(metabolism: Metabolism, signatures: Signatures) -> tuple[csr_array, Floats]:
    """Metabolites x the features that report on them by the user's name alone, and those features' values."""
    rows: Integers = np.flatnonzero(~np.isin(signatures.nodes, metabolism.metabolites))
    names = pl.Series("name", pd.Series(signatures.features, dtype=object).iloc[rows].map(str).to_list(), pl.String)
    pairs = reported(keys_of(names.to_frame()), metabolism.keys, has_enzymes=pl.lit(value=False))
    reporters, columns = np.unique(pairs["row"].to_numpy(), return_inverse=True)
    parents = from_pairs(pairs["parent"].to_numpy(), columns, (len(metabolism.metabolites), len(reporters)))
    return parents, signatures.values[rows[reporters]]


def _ec_number(snapshot: Snapshot, gene: int, metabolite: int) -> list[int]:
    """The activity by which the gene acts on the metabolite, unless a relationship says so directly."""
    acts_on = snapshot.layer("ACTS_ON")
    if acts_on[gene, metabolite]:
        return []
    return [int(each) for each in snapshot.layer("HAS_ACTIVITY")[[gene]].indices if acts_on[each, metabolite]][:1]
