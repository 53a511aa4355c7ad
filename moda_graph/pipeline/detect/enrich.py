"""Pathway enrichment of a run's communities."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import polars as pl
from scipy.sparse import csr_array

from moda_graph.workspace.run_files import RunFiles
from moda_loaders.schema import IN_PATHWAY, family_of_id
from moda_models.communities.enrichment import enrich

_COLUMNS = [
    *("community", "disease_related", "pathway", "name", "source", "category"),
    *("overlap", "expected", "pathway_size", "p_value", "q_value", "members", "labels"),
]
_LEAST_OVERLAP = 2


def enrich_communities(run: RunFiles, communities: pd.DataFrame, wanted: Iterable[int]) -> pd.DataFrame:
    """The significant pathways of the `wanted` communities, one database at a time.

    The background is every molecule that was measured or is in the network.
    """
    nodes, links = run.frame("context_nodes"), run.frame("context_links").filter(type=IN_PATHWAY)
    ids, labels = pd.Index(nodes["id"].to_list()), nodes["label"].str.replace_all(";", ",").to_numpy()
    pool = ids[: run.record.network.context_molecules]
    kinds = np.unique([family_of_id(each) for each in pool], return_inverse=True)[1]
    links = links.filter(pl.col("source") < len(pool), ~nodes["overview"].gather(links["target"]))
    chosen, rows = communities[communities["community"].isin(list(wanted))].to_dict("records"), []
    in_pool = [ids.get_indexer(pd.Index(each["members"])) for each in chosen]
    for _, part in links.group_by("sources"):
        pathways, columns = np.unique(part["target"], return_inverse=True)
        places = (part["source"].to_numpy(), columns)
        membership = csr_array((np.ones(part.height), places), (len(pool), len(pathways)))
        for community, members in zip(chosen, in_pool, strict=True):
            table = enrich(members, membership, kinds)
            is_found = (table["q_value"] <= run.record.settings.communities.alpha) & (
                table["overlap"] >= _LEAST_OVERLAP
            )
            if not is_found.any():
                continue
            inside = membership[members].toarray() > 0
            for column, result in zip(table.index[is_found], table[is_found].to_dict("records"), strict=True):
                node, shared = nodes.row(pathways[column], named=True), members[inside[:, column]]
                described = {"pathway": node["id"], "name": node["label"], "members": list(ids[shared])}
                rows.append(community | node | result | described | {"labels": list(labels[shared])})
    return pd.DataFrame(rows, columns=_COLUMNS).sort_values(["community", "p_value", "pathway"], ignore_index=True)
