"""The communities to be tested. They depend on which molecules were measured, and never on their values."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array, vstack

from moda_graph.pipeline.sets.knowledge import acts_on, memberships
from moda_graph.pipeline.snapshot import NAME_WORD, Snapshot, snapshot_of
from moda_graph.stores.store import Store
from moda_loaders.schema import CHEMICAL_CLASS
from moda_models.arrays import Integers
from moda_models.communities.attachment import attached
from moda_models.communities.likeness import nearest_links
from moda_models.communities.percolation import LEAST_MEMBERS, find_communities
from moda_models.communities.settings import CommunitySettings
from moda_models.sets.membership import as_matrix, from_pairs, only, sizes_of
from moda_models.sets.repeats import without_near_copies

# With more genes than this, the communities of all genes serve, which are found once per graph.
_LARGEST_PANEL = 2000
_LARGEST_OF_ALL_GENES = 1500
_LARGEST_SHARE = 1 / 3  # of its family: a larger community has too few others to stand out from
_LARGEST_IN_ANY_PANEL = 15
NEAR_COPY = 0.75
_LEAST_METABOLITES = 2
_LEAST_CLOSENESS = 0.1


class Candidates(NamedTuple):
    sets: csr_array  # communities x nodes
    alike: csr_array  # nodes x nodes, one way: the links that were percolated


def candidates(snapshot: Snapshot, families: NDArray[np.object_], settings: CommunitySettings) -> Candidates:
    """Each family's communities, and those of genes again with their metabolites. `families` is empty where a node
    has no values."""
    size = len(families)
    sets, alike = [as_matrix([], size)], csr_array((size, size), dtype=np.float32)
    for family in sorted(set(families) - {""}):
        is_member = np.asarray(families == family)
        if (count := int(is_member.sum())) < LEAST_MEMBERS:
            continue
        if family == "gene" and count > _LARGEST_PANEL:
            found = among_all_genes(snapshot, settings.clique_size)
        else:
            found = _among(snapshot, family, np.flatnonzero(is_member), settings.clique_size, settings.max_size)
        measured = only(found.sets, is_member)
        largest = min(settings.max_size, max(count * _LARGEST_SHARE, _LARGEST_IN_ANY_PANEL))
        fits = (sizes_of(measured) >= LEAST_MEMBERS) & (sizes_of(measured) <= largest)
        sets.append(without_near_copies(measured[np.flatnonzero(fits)], NEAR_COPY))
        alike += found.alike
        if family == "gene" and "metabolite" in families:
            sets.append(_with_metabolites(snapshot, sets[-1], families, settings.max_size))
    return Candidates(csr_array(vstack(sets)), alike)


def among_all_genes(snapshot: Snapshot, clique_size: int) -> Candidates:
    return snapshot.cached(_among_all_genes, clique_size)


def _among_all_genes(store: Store, clique_size: int) -> Candidates:
    snapshot = snapshot_of(store)
    is_linked = sizes_of(snapshot.neighbours) > 0
    genes = np.flatnonzero(is_linked & (snapshot.families == "gene"))
    return _among(snapshot, "gene", genes, clique_size, _LARGEST_OF_ALL_GENES)


def _among(snapshot: Snapshot, family: str, rows: Integers, clique_size: int, max_size: int) -> Candidates:
    size = len(snapshot.ids)
    edges, weights = nearest_links([csr_array(profile[rows]) for profile in _profiles(snapshot, family)])
    found = find_communities(len(rows), edges, weights, clique_size=clique_size, max_size=max_size)
    return Candidates(
        as_matrix([rows[each] for each in found], size), from_pairs(rows[edges[:, 0]], rows[edges[:, 1]], (size, size))
    )


def _profiles(snapshot: Snapshot, family: str) -> list[csr_array]:
    """What makes two molecules alike. Their shared neighbours need not be measured."""
    itself, pathways = eye_array(len(snapshot.ids), dtype=np.float32, format="csr"), memberships(snapshot)
    if family == "gene":
        partners = snapshot.layer("INTERACTS_WITH", "SIGNALS_TO", "REGULATES")
        return [itself + partners + partners.T, pathways + acts_on(snapshot)]
    if family == "metabolite":
        conversions = snapshot.layer("CONVERTS_TO")
        reactions = itself + conversions + conversions.T + (acts_on(snapshot) + snapshot.layer("ACTS_ON")).T
        return [csr_array(reactions), pathways, memberships(snapshot, CHEMICAL_CLASS), snapshot.layer(NAME_WORD)]
    if family == "mirna":
        return [snapshot.layer("TARGETS")]
    return [itself + snapshot.neighbours]


def _with_metabolites(snapshot: Snapshot, genes: csr_array, families: NDArray[np.object_], max_size: int) -> csr_array:
    """Those communities of genes that act on several measured metabolites, with them."""
    links = only(acts_on(snapshot), families == "metabolite")
    enzymes = ((families == "gene") @ links).astype(np.int64)
    metabolites = attached(genes, links, enzymes, _LEAST_CLOSENESS)
    mixed = csr_array(genes + metabolites)
    return csr_array(
        mixed[np.flatnonzero((sizes_of(metabolites) >= _LEAST_METABOLITES) & (sizes_of(mixed) <= max_size))]
    )
