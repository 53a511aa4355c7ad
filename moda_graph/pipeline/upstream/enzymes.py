"""Enzymes and transporters as causes, read from the metabolites around them."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array, diags_array, eye_array

from moda_graph.pipeline.sets.knowledge import acts_on
from moda_graph.pipeline.snapshot import Snapshot, snapshot_of
from moda_graph.pipeline.upstream.reporters import keys_of, reported
from moda_graph.pipeline.upstream.signatures import Judged, Signatures
from moda_graph.stores.store import Store
from moda_models.sets.membership import from_pairs


def judge(snapshot: Snapshot, signatures: Signatures) -> Judged:
    """Every gene that acts on a metabolite."""
    effects, reports = snapshot.cached(_read_metabolism)
    genes = np.flatnonzero(np.diff(effects.indptr))
    nodes, values = signatures.per_molecule
    is_measured = np.isin(np.arange(effects.shape[1]), nodes)
    targets = csr_array(effects[genes] @ (eye_array(effects.shape[1]) + reports.T) @ diags_array(is_measured * 1.0))
    targets.eliminate_zeros()
    weights = targets[:, nodes]
    size = np.sqrt(weights.power(2) @ ~np.isnan(values))
    activity = weights @ np.arcsinh(np.nan_to_num(values) / 2) / np.where(size > 0, size, np.nan)
    return Judged(genes, targets, activity, np.abs(activity))


def route(snapshot: Snapshot, gene: int, metabolite: int) -> list[int]:
    """The nodes from a gene to one of its targets. A last step that is no relationship means "reports on"."""
    effects, reports = snapshot.cached(_read_metabolism)
    own = effects[[gene]].indices
    path = [metabolite] if metabolite in own else [*np.intersect1d(own, reports[[metabolite]].indices)[:1], metabolite]
    direct = snapshot.layer("ACTS_ON")
    if not direct[gene, path[0]]:
        activities = snapshot.layer("HAS_ACTIVITY")[[gene]].indices
        path = [*[each for each in activities if direct[each, path[0]]][:1], *path]
    return [int(each) for each in (gene, *path)]


def _read_metabolism(store: Store) -> tuple[csr_array, csr_array]:
    snapshot = snapshot_of(store)
    acts, conversions = acts_on(snapshot).astype(float), snapshot.layer("CONVERTS_TO").astype(float)
    effects = csr_array(acts.multiply(acts @ (conversions - conversions.T)).sign() * 0.75 - acts * 0.25)
    metabolites = snapshot.resolver.molecules("metabolite")
    keys = keys_of(metabolites.with_columns(node=snapshot.rows_of(metabolites["id"].to_list())))
    pairs = reported(keys.rename({"node": "reporter"}), keys.filter(pl.col("node").is_in(np.unique(acts.indices))))
    return effects, from_pairs(pairs["reporter"].to_numpy(), pairs["node"].to_numpy(), acts.shape)
