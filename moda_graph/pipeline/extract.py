"""The extract stage: the disease network by Cypher, its topology, and the tensors for the model."""

from collections.abc import Collection

import numpy as np
import pandas as pd
import polars as pl

from moda_graph.pipeline.context import add_context, read_relationships
from moda_graph.pipeline.stage import Job
from moda_graph.progress import progress
from moda_graph.results.record import NetworkSize, Reach
from moda_graph.stores.store import Store
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.schema import KINDS
from moda_models.communities.weights import overlap_weights
from moda_models.errors import AnalysisError
from moda_models.network.adjacency import distinct_edges
from moda_models.network.settings import NetworkSettings
from moda_models.network.topology import centralities
from moda_models.ranks import percentiles

_HOPS_REPORTED = 5


def reach(store: Store, seeds: Collection[str], settings: NetworkSettings, hops: int) -> dict[str, int]:
    """Each molecule within `hops` of a seed, with its distance."""
    distance = dict.fromkeys(seeds, 0)
    frontier = sorted(seeds)
    for hop in range(1, hops + 1):
        found = set(store.read("frontier", ids=frontier, max_degree=settings.max_degree).collected()["id"])
        if hop == 1:
            found |= _best_targets(store, frontier, settings)
        frontier = sorted(found - distance.keys())
        if not frontier:
            break
        distance |= dict.fromkeys(frontier, hop)
    return distance


def _best_targets(store: Store, seeds: list[str], settings: NetworkSettings) -> set[str]:
    """A miRNA has hundreds of weakly supported targets, so only a seed's best few are followed."""
    rows = store.read("mirna_targets", ids=seeds, max_degree=settings.max_degree)
    targets = pd.DataFrame(rows.values, columns=rows.columns).sort_values(
        ["sources", "papers", "confidence", "mirnas", "id"], ascending=[False, False, False, True, True]
    )
    return set(targets.groupby("mirna").head(settings.targets_per_mirna)["id"])


def induced_edges(relationships: pl.DataFrame, ids: list[str]) -> pd.DataFrame:
    """Every relationship among the molecules reached: `source`, `target`, `type` and `sources`, as text."""
    inside = pl.col("source", "target").is_in(pl.Series(ids, dtype=pl.String).implode())
    edges = relationships.filter(pl.all_horizontal(inside)).select("source", "target", "type", "sources")
    return edges.sort(edges.columns).to_pandas()


@progress("Extracting the disease network")
def extract(run: RunFiles, job: Job) -> None:
    """Add network.tsv, edges.tsv, tensors.safetensors and the context."""
    store, settings = job.store, run.record.settings.network
    measured = run.table("measured").set_index("id")
    really_measured = measured.index[~measured["predicted"]]
    seeds = list(measured.index[measured["seed"]])
    distance = pd.Series(reach(store, seeds, settings, max(settings.hops, _HOPS_REPORTED)))
    ids = sorted(distance.index[distance <= settings.hops])
    relationships = read_relationships(store)
    edges = induced_edges(relationships, ids)
    if edges.empty:
        raise AnalysisError(
            f"The seeds have no neighbour of degree up to {settings.max_degree}, so there is no disease network. "
            "Raise network.max_degree, or choose other seeds."
        )

    molecules = pd.DataFrame(store.read("describe", ids=ids).collected()).set_index("id").loc[ids]
    # A seed is the study's own premise, so even one without values must never pass for a hidden discovery.
    molecules = molecules.assign(
        measured=molecules.index.isin(really_measured),
        predicted=molecules.index.isin(measured.index[measured["predicted"]]),
        seed=molecules.index.isin(seeds),
        hop=distance,
    )
    molecules = molecules.join(measured[["importance", "direction"]])
    if molecules["importance"].isna().all():
        raise AnalysisError("No molecule of the disease network has data; choose seeds nearer to what was measured.")
    pairs, pair_of_edge = distinct_edges(
        np.column_stack([molecules.index.get_indexer(pd.Index(edges[end])) for end in ("source", "target")])
    )
    weights = overlap_weights(len(ids), pairs)
    topology = centralities(len(ids), pairs, job.random_seed)

    structure = [
        percentiles(values) - 0.5 for values in (*topology.values(), molecules["graph_degree"].to_numpy(float))
    ]
    structure += [np.asarray(molecules["kind"] == kind, float) for kind in KINDS]
    values = molecules[["importance", "direction"] if measured["direction"].notna().any() else ["importance"]]
    run.put_table("network", molecules.assign(**topology).astype({"degree": int}).reset_index())
    run.put_table("edges", edges.assign(weight=weights[pair_of_edge]))
    run.put_arrays(
        "tensors",
        {
            "edges": pairs,
            "weights": weights,
            "structure": np.column_stack(structure),
            "values": values.to_numpy(float),
            "is_seed": molecules["seed"].to_numpy(bool),
        },
    )
    with_values = measured.index[measured["importance"].notna()]
    described = [*ids, *with_values.difference(ids)]
    add_context(run, store, relationships, described, list(with_values))
    run.record.network = NetworkSize(
        molecules=len(ids),
        edges=len(pairs),
        measured=int(molecules["measured"].sum()),
        context_molecules=len(described),
    )
    is_measured = pd.Series(distance.index.isin(really_measured), distance.index)
    within = [is_measured[distance <= hops] for hops in range(1, _HOPS_REPORTED + 1)]
    run.record.hops = [
        Reach(hops=hops, molecules=len(each), measured_share=round(float(each.mean()), 4))
        for hops, each in enumerate(within, 1)
    ]
