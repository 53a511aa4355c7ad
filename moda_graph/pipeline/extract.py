"""The extract stage: the disease network by Cypher, its topology, and the tensors for the model."""

from collections.abc import Collection, Mapping
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl

from moda_graph.pipeline.context import add_context
from moda_graph.pipeline.drug_targets import add_drug_targets
from moda_graph.pipeline.hidden.regressions import add_regressions
from moda_graph.pipeline.snapshot import Snapshot, Tables, snapshot_of
from moda_graph.pipeline.stage import Job
from moda_graph.progress import progress
from moda_graph.results.causes import leading_causes
from moda_graph.results.record import NetworkSize, Reach
from moda_graph.stores.store import Store
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.schema import KINDS, family_of_id
from moda_models.arrays import Integers
from moda_models.communities.weights import overlap_weights
from moda_models.errors import AnalysisError
from moda_models.network.adjacency import distinct_edges
from moda_models.network.settings import NetworkSettings
from moda_models.network.topology import centralities
from moda_models.ranks import percentiles

_HOPS_REPORTED = 5
_SMALL_FRONTIER = 800


def reach(store: Store, seeds: Collection[str], settings: NetworkSettings, *, named: bool) -> dict[str, int]:
    """Each molecule within reach of a seed, with its distance.

    A molecule above the degree cap enters only next to a seed, and the walk does not go on through it, unless it is
    a seed that the study `named`.
    """
    nodes = snapshot_of(store).tables.nodes
    too_connected = set(nodes.filter(pl.col("degree") > settings.max_degree)["id"])
    distance = dict.fromkeys(seeds, 0)
    frontier = sorted(seeds if named else set(seeds) - too_connected)
    for hop in range(1, settings.hops + 1):
        if not frontier:
            break
        query = "frontier" if len(frontier) > _SMALL_FRONTIER else "small_frontier"
        most = nodes.height if hop == 1 else settings.max_degree
        found = set(store.read(query, ids=frontier, max_degree=most).collected()["id"])
        if hop == 1:
            found |= _best_targets(store, frontier, settings)
        found -= distance.keys()
        distance |= dict.fromkeys(sorted(found), hop)
        frontier = sorted(found - too_connected)
    return distance


def _best_targets(store: Store, seeds: list[str], settings: NetworkSettings) -> set[str]:
    """A miRNA has hundreds of weakly supported targets, so only a seed's best few are followed."""
    if not (mirnas := [seed for seed in seeds if family_of_id(seed) == "mirna"]):
        return set()
    rows = store.read("mirna_targets", ids=mirnas, max_degree=settings.max_degree)
    targets = pd.DataFrame(rows.values, columns=rows.columns).sort_values(
        ["sources", "papers", "confidence", "mirnas", "id"], ascending=[False, False, False, True, True]
    )
    return set(targets.groupby("mirna").head(settings.targets_per_mirna)["id"])


def induced_edges(graph: Tables, rows: Integers) -> pd.DataFrame:
    """Every relationship among these rows of the graph's nodes: `source`, `target`, `type` and `sources`, as text."""
    inside = pl.col("source", "target").is_in(pl.Series(rows, dtype=pl.Int32).implode())
    edges = graph.links.filter(pl.all_horizontal(inside)).select("source", "target", "type", "sources")
    edges = edges.cast({"type": pl.String, "sources": pl.String}).sort(edges.columns)
    return edges.with_columns(
        graph.nodes["id"].gather(edges[end]).alias(end) for end in ("source", "target")
    ).to_pandas()


def sizes_by_hops(
    snapshot: Snapshot, distance: Mapping[str, int], settings: NetworkSettings, measured: Integers
) -> list[Reach]:
    """The network's size at each number of hops. Beyond those that the database walked, the snapshot goes on."""
    nodes = snapshot.tables.nodes
    may_enter = ((nodes["degree"] <= settings.max_degree) & ~nodes["currency"]).fill_null(False).to_numpy()
    steps = np.full(nodes.height, np.inf)
    steps[snapshot.rows_of(list(distance))] = list(distance.values())
    for hop in range(settings.hops + 1, _HOPS_REPORTED + 1):
        steps[(snapshot.neighbours @ ((steps == hop - 1) & may_enter)) & may_enter & np.isinf(steps)] = hop
    sizes = {hops: int(np.sum(steps <= hops)) for hops in range(1, _HOPS_REPORTED + 1)}
    return [
        Reach(hops=hops, molecules=size, measured_share=round(np.sum(steps[measured] <= hops) / size, 4))
        for hops, size in sizes.items()
    ]


@progress("Extracting the disease network")
def extract(run: RunFiles, job: Job) -> None:
    """Add network.tsv, edges.tsv, tensors.safetensors, the context and the regressions."""
    store, settings = job.store, run.record.settings.network
    assert store
    add_drug_targets(run, store)
    measured, snapshot = run.table("measured").set_index("id"), snapshot_of(store)
    really_measured = measured.index[~measured["predicted"]]
    seeds = list(measured.index[measured["seed"]])
    is_named = bool(run.table("mapping")["omic"].eq("seeds").any())
    _ = snapshot.tables, snapshot.atlas  # both threads use these, so they are read first
    # The regressions do not need the network, and the database leaves the interpreter free.
    with ThreadPoolExecutor(1) as beside:
        regressions = beside.submit(add_regressions, run, snapshot, job.random_seed)
        distance = reach(store, seeds, settings, named=is_named)
    regressions.result()
    causes = leading_causes(run.optional_table("upstream"))["id"]
    hops = dict.fromkeys(causes, settings.hops + 1) | distance
    ids = sorted(hops)
    rows = snapshot.rows_of(ids)
    edges = induced_edges(snapshot.tables, rows)
    if edges.empty:
        raise AnalysisError(
            f"No seed of degree up to {settings.max_degree} has a neighbour, so there is no disease network. "
            "Raise network.max_degree, or choose other seeds."
        )

    molecules = snapshot.describe(rows).set_index("id")
    # A seed is the study's own premise, so even one without values must never pass for a hidden discovery.
    molecules = molecules.assign(
        measured=molecules.index.isin(really_measured),
        predicted=molecules.index.isin(measured.index[measured["predicted"]]),
        seed=molecules.index.isin(seeds),
        hop=pd.Series(hops),
    )
    molecules = molecules.join(measured[["importance", "direction"]])
    if molecules["importance"].isna().all():
        raise AnalysisError("No molecule of the disease network has data; choose seeds nearer to what was measured.")
    pairs, pair_of_edge = distinct_edges(
        np.column_stack([molecules.index.get_indexer(pd.Index(edges[end])) for end in ("source", "target")])
    )
    # SciPy's sparse products leave the interpreter free, so the two share the cores.
    with ThreadPoolExecutor(1) as beside:
        overlaps = beside.submit(overlap_weights, len(ids), pairs)
        topology, weights = centralities(len(ids), pairs, job.random_seed), overlaps.result()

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
    add_context(run, snapshot.tables, snapshot.rows_of(described))
    run.record.network = NetworkSize(
        molecules=len(ids),
        edges=len(pairs),
        measured=int(molecules["measured"].sum()),
        context_molecules=len(described),
    )
    run.record.hops = sizes_by_hops(snapshot, distance, settings, snapshot.rows_of(list(really_measured)))
