"""Each step of graph analysis beside igraph and NetworkX, on the disease network of the paper's seeds.

All three do the same work: they start with the knowledge graph loaded, follow paths from as many sources, and
percolate at one threshold. A ratio above 1 means that MODA is the faster. The answers are checked against each other.
"""

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
from harness import example, real_project, report, scratch, timed
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.stats import spearmanr

from moda_graph.pipeline.extract import reach
from moda_models.communities.percolation import find_communities
from moda_models.communities.weights import overlap_weights
from moda_models.network.settings import NetworkSettings
from moda_models.network.topology import BETWEENNESS_SOURCES, CLOSENESS_SOURCES, centralities

SETTINGS = NetworkSettings(targets_per_mirna=0)


def compare(step, **ways):
    """A row of seconds, and each way's answer. A quick one is run three times, and its best counts."""
    row, answers = {"step": step}, []
    for name, way in ways.items():
        answer, seconds = timed(way)
        row[f"{name}_s"] = min([seconds, *(timed(way)[1] for _ in range(2 if seconds < 2 else 0))])
        answers.append(answer)
    return row, answers


def neighbourhood(project, seeds, relationships):
    walkable = nx.Graph(relationships.filter(pl.col("type") != "TARGETS").select("source", "target").rows())
    walkable.add_nodes_from(seeds)
    currency = set(pl.read_parquet(project.path / "graph/molecules.parquet").filter("currency")["id"])
    allowed = {n for n, degree in walkable.degree if degree <= SETTINGS.max_degree and n not in currency}
    steps = [(seed, other) for seed in seeds for other in walkable[seed] if other not in currency]
    walkable = nx.DiGraph(walkable.subgraph(allowed))
    walkable.add_nodes_from(seeds)
    walkable.add_edges_from(steps)
    compiled = igraph.Graph.from_networkx(walkable, vertex_attr_hashable="name")
    names = compiled.vs["name"]
    row, (ours, *others) = compare(
        "neighbourhood",
        moda=lambda: set(reach(project.store, seeds, SETTINGS, named=True)),
        igraph=lambda: {names[each] for each in set().union(*compiled.neighborhood(seeds, SETTINGS.hops, "out"))},
        networkx=lambda: set(nx.multi_source_dijkstra_path_length(walkable, seeds, cutoff=SETTINGS.hops)),
    )
    assert all(ours == other for other in others)
    # With the best-connected neighbours of the seeds, NetworkX would not finish percolating.
    return row, sorted(ours & (allowed | set(seeds)))


def topology(graph, compiled, edges):
    """Neither library estimates every closeness from a sample, so they make as many searches, for as many molecules."""
    sources = np.random.default_rng(0).permutation(len(graph)).tolist()
    row, (ours, theirs, _) = compare(
        "centralities",
        moda=lambda: centralities(len(graph), edges, 0),
        igraph=lambda: {
            "degree": compiled.degree(),
            "closeness": compiled.closeness(sources[:CLOSENESS_SOURCES]),
            "betweenness": compiled.betweenness(sources=sources[:BETWEENNESS_SOURCES]),
            "eigenvector": compiled.eigenvector_centrality(),
        },
        networkx=lambda: (
            dict(graph.degree),
            [nx.closeness_centrality(graph, each) for each in sources[:CLOSENESS_SOURCES]],
            nx.betweenness_centrality(graph, k=BETWEENNESS_SOURCES, seed=0),
            nx.eigenvector_centrality(graph, max_iter=1000),
        ),
    )
    assert spearmanr(ours["betweenness"], theirs["betweenness"]).statistic > 0.9999
    return row, ours


def overlaps(graph, compiled, edges):
    pairs = edges.tolist()
    row, (ours, *others) = compare(
        "overlap weights",
        moda=lambda: overlap_weights(len(graph), edges),
        igraph=lambda: compiled.similarity_jaccard(pairs=pairs, loops=False),
        networkx=lambda: [weight for *_, weight in nx.jaccard_coefficient(graph, pairs)],
    )
    np.testing.assert_allclose(others, [ours, ours])
    return row


def igraph_communities(compiled):
    """igraph has no clique percolation; this joins its triangles by their edges, with SciPy."""
    triangles, size = np.sort(compiled.list_triangles()), compiled.vcount()
    sides = np.unique(triangles[:, [0, 0, 1]] * size + triangles[:, [1, 2, 2]], return_inverse=True)[1].reshape(-1, 3)
    joins = coo_array((np.ones(2 * len(sides)), (sides[:, 0].repeat(2), sides[:, 1:].ravel())), [sides.max() + 1] * 2)
    labels = connected_components(joins, directed=False)[1][sides[:, 0]]
    owners, members = np.divmod(np.unique(labels[:, None].astype(int) * size + triangles), size)
    return np.split(members, np.flatnonzero(np.diff(owners)) + 1)


def cliques(graph, compiled, edges):
    size, weights = len(graph), np.ones(len(edges))
    row, answers = compare(
        "clique percolation",
        moda=lambda: find_communities(size, edges, weights, clique_size=3, max_size=size),
        igraph=lambda: igraph_communities(compiled),
        networkx=lambda: list(nx.community.k_clique_communities(graph, 3)),
    )
    # MODA leaves out lone triangles.
    assert len({frozenset(frozenset(members) for members in each if len(members) > 3) for each in answers}) == 1
    return row


def main():
    with scratch() as folder, real_project(folder) as project:
        seeds = list(project.score(example("paper")).query("seed")["id"])
        relationships = pl.read_parquet(project.path / "graph/relationships.parquet")
        relationships = relationships.filter(pl.col("type") != "IN_PATHWAY")
        reached, ids = neighbourhood(project, seeds, relationships)
    rows, graph = {each: row for row, each in enumerate(ids)}, nx.empty_graph(len(ids))
    ends = relationships.select("source", "target").rows()
    graph.add_edges_from((rows[start], rows[end]) for start, end in ends if start in rows and end in rows)
    edges = np.array(graph.edges)
    network = graph, igraph.Graph(len(ids), edges.tolist()), edges
    print(f"{len(ids):,} molecules, {len(edges):,} edges")

    central, sampled = topology(*network)
    times = pd.DataFrame([reached, central, overlaps(*network), cliques(*network)]).set_index("step")
    times.loc["overall"] = times.sum()
    ratios = {f"{name}_ratio": times[f"{name}_s"] / times["moda_s"] for name in ("igraph", "networkx")}
    report(times.assign(**ratios).reset_index())

    # What sampling costs. igraph does not lower a small component's closeness, so the largest is compared.
    largest = max(network[1].connected_components(), key=len)
    exact = {"closeness": network[1].closeness(largest), "betweenness": network[1].betweenness(largest)}
    report(
        {"centrality": name, "spearman_with_exact": spearmanr(sampled[name][largest], values).statistic}
        for name, values in exact.items()
    )


if __name__ == "__main__":
    main()
