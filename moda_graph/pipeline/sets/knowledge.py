"""What the graph knows of molecules' functions, as sparse matrices over its nodes."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from moda_graph.pipeline.snapshot import Snapshot
from moda_loaders.schema import IN_PATHWAY, SET_CATEGORIES
from moda_models.arrays import Flags
from moda_models.sets.membership import from_pairs, only

MIXED = "mixed"


class Terms(NamedTuple):
    """Pathways, gene sets and classes."""

    table: pd.DataFrame  # id, name, source, category
    members: csr_array  # terms x nodes


def terms_of(snapshot: Snapshot) -> Terms:
    """Overview maps are left out."""
    is_term = (pl.col("kind") == "pathway") & ~pl.col("overview").fill_null(False)
    nodes = snapshot.tables.nodes.with_row_index().filter(is_term)
    table = nodes.select("id", "source", "category", name=pl.coalesce("label", "id")).to_pandas()
    return Terms(table, csr_array(snapshot.layer(IN_PATHWAY).T)[nodes["index"].to_numpy()])


def is_metabolic(terms: pd.DataFrame) -> Flags:
    """The terms in which metabolites mean something: classes, metabolic pathways, and those of no stated category."""
    categories = terms["category"]
    is_pathway = categories.astype(str).str.contains("metabolism", case=False)
    return (categories.isna() | categories.isin(SET_CATEGORIES) | is_pathway).to_numpy(bool)


def memberships(snapshot: Snapshot, category: str | None = None) -> csr_array:
    """Molecules x the sets of one category, or else x the pathways."""
    categories = snapshot.tables.nodes["category"].fill_null("")
    is_wanted = categories == category if category else ~categories.is_in(SET_CATEGORIES)
    return only(snapshot.layer(IN_PATHWAY), is_wanted.to_numpy())


def acts_on(snapshot: Snapshot) -> csr_array:
    """Genes x the metabolites that they act on, directly or through an EC number, but for currency metabolites."""
    direct = snapshot.layer("ACTS_ON")
    genes, metabolites = (direct + snapshot.layer("HAS_ACTIVITY") @ direct).nonzero()
    is_currency = snapshot.tables.nodes["currency"].fill_null(False).to_numpy()
    kept = (snapshot.families[genes] == "gene") & ~is_currency[metabolites]
    return from_pairs(genes[kept], metabolites[kept], direct.shape)


def family_of_sets(sets: csr_array, families: NDArray[np.object_]) -> NDArray[np.object_]:
    """The one family of each set's members with values, or `mixed`."""
    names = sorted(set(families) - {""})
    has = np.array([sets @ (families == name) > 0 for name in names]).reshape(len(names), sets.shape[0])
    return np.where(has.sum(axis=0) > 1, MIXED, np.array(names, object)[has.argmax(axis=0)])
