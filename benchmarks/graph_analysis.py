"""Each stage of graph analysis beside NetworkX, on the disease network of the paper's seeds."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
from harness import example, real_project, report, scratch, timed
from scipy.stats import spearmanr

from moda_graph.pipeline.context import read_relationships
from moda_graph.pipeline.extract import induced_edges, reach
from moda_models.communities.percolation import find_communities
from moda_models.communities.weights import overlap_weights
from moda_models.network.settings import NetworkSettings
from moda_models.network.topology import centralities

SETTINGS = NetworkSettings(targets_per_mirna=0)


def our_network(store, seeds):
    ids = sorted(reach(store, seeds, SETTINGS, 2))
    return ids, induced_edges(read_relationships(store), ids)


def plain_network(folder, seeds):
    """From the graph's files, since NetworkX has no database to ask."""
    relationships = pl.read_parquet(folder / "relationships.parquet").filter(pl.col("type") != "IN_PATHWAY")
    walkable = nx.Graph(relationships.filter(pl.col("type") != "TARGETS").select("source", "target").rows())
    walkable.add_nodes_from(seeds)
    currency = set(pl.read_parquet(folder / "molecules.parquet").filter("currency")["id"])
    allowed = [n for n, degree in walkable.degree if n in seeds or (degree <= 100 and n not in currency)]
    reached = nx.multi_source_dijkstra_path_length(walkable.subgraph(allowed), seeds, cutoff=2)
    return nx.Graph(relationships.select("source", "target").rows()).subgraph(reached).copy()


def plain_centralities(graph):
    return {
        "degree": dict(graph.degree),
        "closeness": nx.closeness_centrality(graph),
        "betweenness": nx.betweenness_centrality(graph),
        "eigenvector": nx.eigenvector_centrality(graph, max_iter=5000, tol=1e-12),
    }


def our_communities(size, edges, max_size):
    return find_communities(size, edges, overlap_weights(size, edges), clique_size=3, max_size=max_size)


def main():
    with scratch() as folder, real_project(folder) as project:
        seeds = list(project.score(example("paper")).query("seed")["id"])
        (ids, found), our_reach = timed(our_network, project.store, seeds)
        graph, plain_reach = timed(plain_network, project.path / "graph", seeds)
    assert set(map(frozenset, found[["source", "target"]].to_numpy())) == set(map(frozenset, graph.edges))
    graph.add_nodes_from(ids)
    graph = nx.relabel_nodes(graph, {each: row for row, each in enumerate(ids)})
    edges = np.array(graph.edges)
    print(f"{len(ids):,} molecules, {len(edges):,} edges")

    ours, our_topology = timed(centralities, len(ids), edges, 0)
    exact, plain_topology = timed(plain_centralities, graph)
    # NetworkX percolates at one threshold; MODA is timed at all of its own, and compared at that one.
    _, our_cliques = timed(our_communities, len(ids), edges, 40)
    expected, plain_cliques = timed(lambda: set(nx.community.k_clique_communities(graph, 3)))
    assert {frozenset(each.tolist()) for each in our_communities(len(ids), edges, len(ids))} == expected

    times = pd.DataFrame(
        {"moda_s": [our_reach, our_topology, our_cliques], "networkx_s": [plain_reach, plain_topology, plain_cliques]},
        ["neighbourhood", "centralities", "cliques"],
    )
    times.loc["overall"] = times.sum()
    report(times.assign(ratio=times["networkx_s"] / times["moda_s"]).reset_index(names="stage"))
    report(
        {"centrality": name, "spearman": spearmanr(values, [exact[name][row] for row in range(len(ids))]).statistic}
        for name, values in ours.items()
    )


if __name__ == "__main__":
    main()
