"""What the graph says of metabolism, gathered once for the enzymes' method."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl
from scipy.sparse import csr_array

from moda_graph.pipeline.sets.knowledge import acts_on
from moda_graph.pipeline.snapshot import Snapshot, snapshot_of
from moda_graph.pipeline.upstream.reporters import keys_of, reported
from moda_graph.stores.store import Store
from moda_graph.workspace.delimited import LIST_SEPARATOR
from moda_models.arrays import Floats, Integers
from moda_models.sets.membership import from_pairs
from moda_models.upstream.reactions import Reactions


class Metabolism(NamedTuple):
    genes: Integers  # the nodes that act on a metabolite other than currency
    metabolites: Integers  # the nodes that are acted on, converted, or report on one that is
    reactions: Reactions  # among those genes and metabolites
    reports: csr_array  # metabolites x the metabolites that report on them
    keys: pl.DataFrame  # of the names of the metabolites that can be reported on


def read_metabolism(store: Store) -> Metabolism:
    snapshot = snapshot_of(store)
    acts, conversions = acts_on(snapshot), snapshot.layer("CONVERTS_TO")
    genes = np.flatnonzero(np.diff(acts.indptr))

    named = snapshot.resolver.molecules("metabolite").filter(~pl.col("currency"))
    nodes = snapshot.rows_of(named["id"].to_list())
    has_enzymes = pl.col("row").is_in(np.flatnonzero(np.isin(nodes, acts.indices)).tolist())
    keys = keys_of(named)
    pairs = reported(keys, keys.filter(has_enzymes), has_enzymes)
    reports = from_pairs(nodes[pairs["parent"].to_numpy()], nodes[pairs["row"].to_numpy()], acts.shape)
    metabolites = np.intersect1d(nodes, np.concatenate([acts.indices, reports.indices, *conversions.nonzero()]))

    acts = csr_array(acts[genes][:, metabolites], dtype=float)
    links = snapshot.tables.links.filter(type="ACTS_ON")
    stated = pl.col("sources").cast(pl.String).str.count_matches(LIST_SEPARATOR, literal=True) + 1
    sources, signs = (_valued(snapshot, links, each)[genes][:, metabolites] for each in (stated, pl.col("sign")))
    by_ec_number = (snapshot.layer("HAS_ACTIVITY")[genes] @ snapshot.layer("ACTS_ON")[:, metabolites]).astype(bool)
    partners = snapshot.layer("INTERACTS_WITH")[genes][:, genes]
    reactions = Reactions(
        support=csr_array(sources + by_ec_number),
        signs=signs,
        conversions=csr_array(conversions[metabolites][:, metabolites], dtype=float),
        partners=csr_array((partners + partners.T).astype(bool)),
        expression=_highest_levels(snapshot, genes),
    )
    known = keys.filter(has_enzymes)
    known = known.with_columns(row=np.searchsorted(metabolites, nodes[known["row"].to_numpy()]))
    return Metabolism(genes, metabolites, reactions, reports[metabolites][:, metabolites], known)


def _valued(snapshot: Snapshot, links: pl.DataFrame, value: pl.Expr) -> csr_array:
    links, size = links.with_columns(value=value.cast(pl.Float64)).filter(pl.col("value") != 0), len(snapshot.ids)
    return csr_array(
        (links["value"].to_numpy(), (links["source"].to_numpy(), links["target"].to_numpy())), (size, size)
    )


def _highest_levels(snapshot: Snapshot, genes: Integers) -> Floats:
    """About each gene's log2 level where it is highest, by the public atlas; NaN where that does not say."""
    tables = [table for table in snapshot.atlas if table.public and table.omic == "mrna"]
    levels = pd.DataFrame({table.name: pd.Series(table.level + 2 * table.spread, table.ids) for table in tables})
    return levels.reindex(snapshot.ids[genes]).max(axis=1).to_numpy(float)
