"""The communities of the measured molecules, joined with the disease network."""

import numpy as np
import pandas as pd
import polars as pl
from scipy.sparse import csr_array

from moda_graph.pipeline.provenance import require_same_graph
from moda_graph.pipeline.stage import Job
from moda_graph.results.labels import in_list, labels_of
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.errors import InputError
from moda_loaders.schema import RELATIONS
from moda_models.communities.attachment import attached
from moda_models.sets.membership import as_matrix, from_pairs, members_of, only, sizes_of

_LEAST_CLOSENESS = 0.2


def find_again(run: RunFiles, job: Job) -> None:
    """Replace the score stage's communities and causes with those of the present settings. This needs the graph."""
    from moda_graph.pipeline.detect.network_communities import add_leads, add_learned_communities
    from moda_graph.pipeline.sets.communities import add_communities
    from moda_graph.pipeline.sets.measurements import measurements_of
    from moda_graph.pipeline.snapshot import snapshot_of
    from moda_graph.pipeline.upstream.causes import add_causes, add_explained

    assert job.store
    require_same_graph(run, job.store)
    snapshot = snapshot_of(job.store)
    measurements = measurements_of(run, snapshot)
    targets = add_causes(run, snapshot, measurements)
    if run.record.settings.communities.weights != "overlap":
        if run.record.lists:
            raise InputError('Nothing is learned from a list, so it has no embedding; set weights = "overlap".')
        add_learned_communities(run, snapshot, measurements, job.random_seed)
    else:
        add_communities(run, snapshot, measurements)
        if not run.record.communities_tested:
            add_leads(run, snapshot, measurements)
    add_explained(run, measurements, targets)


def with_hidden_members(run: RunFiles, molecules: pd.DataFrame) -> pd.DataFrame:
    """The communities, with the network's molecules without values that are closely linked to them, the best first."""
    communities = run.table("measured_communities")
    if run.record.settings.communities.weights != "overlap" or not run.record.communities_tested:
        return communities  # their hidden members were percolated with the rest
    if run.record.lists:
        return communities  # what a list leaves out may well have been measured
    ids, links = pd.Index(molecules["id"]), _links_among(run, molecules["id"])
    source, target = links["source"].to_numpy(), links["target"].to_numpy()
    both_ways = from_pairs(np.append(source, target), np.append(target, source), (len(ids), len(ids)))
    sets = as_matrix([ids.get_indexer(pd.Index(each)) for each in communities["members"]], len(ids))
    is_open = molecules["importance"].isna().to_numpy()
    found = attached(sets, only(both_ways, is_open), molecules["graph_degree"].to_numpy(), _LEAST_CLOSENESS)
    scores, labels = molecules["score"].to_numpy(), labels_of(molecules).to_numpy()
    hidden = [each[np.argsort(-scores[each], kind="stable")] for each in members_of(found)]
    return communities.assign(
        size=communities["size"] + sizes_of(found),
        members=communities["members"] + pd.Series([list(ids[each]) for each in hidden], dtype=object),
        labels=communities["labels"] + pd.Series([in_list(labels[each]) for each in hidden], dtype=object),
    )


def community_edges(run: RunFiles, communities: pd.DataFrame) -> pd.DataFrame:
    """The graph's relationships within a community, and where two members have none, what else joins them."""
    ids = pd.Index(communities["members"].explode().dropna().unique())
    sets = as_matrix([ids.get_indexer(pd.Index(each)) for each in communities["members"]], len(ids))
    links = _links_among(run, ids.to_series()).to_pandas()
    if len(links):
        links = links[csr_array(sets.T @ sets)[links["source"].to_numpy(), links["target"].to_numpy()] > 0]
    stated = links.assign(source=ids[links["source"]], target=ids[links["target"]])
    derived = run.table("community_links").sort_values("type", kind="stable")
    edges = pd.concat([stated, derived], ignore_index=True)
    is_said = pd.DataFrame(np.sort(edges[["source", "target"]].to_numpy(str))).duplicated()
    return edges[~is_said | (edges.index < len(stated))]


def _links_among(run: RunFiles, ids: pd.Series[str]) -> pl.DataFrame:
    """The relationships between these molecules of the run's context, with their ends as places among the `ids`."""
    places = pl.Series(pd.Index(ids).get_indexer(pd.Index(run.frame("context_nodes")["id"].to_list())))
    links = run.frame("context_links").filter(pl.col("type").is_in(list(RELATIONS)))
    links = links.with_columns(places.gather(links[end]).alias(end) for end in ("source", "target"))
    links = links.filter(pl.col("source") >= 0, pl.col("target") >= 0)
    return links.select("source", "target", pl.col("type", "sources").cast(pl.String))
