"""Held-out skill on ten cohorts: beside baselines, with borrowing, with genes deleted, and where there can be none."""

import random
from dataclasses import replace

import igraph
import numpy as np
import pandas as pd
import polars as pl
from cohorts import BROAD, PAN_CANCER, deleted, named, without_a_fifth
from harness import again, in_parallel, real_project, report, scratch
from moda_graph.pipeline.feature_providers import context_of

from moda_graph import Project
from moda_graph.pipeline.model_inputs import STATISTICS, network_inputs
from moda_graph.pipeline.snapshot import NAMES, POSITIONS
from moda_graph.pipeline.stages import analyse
from moda_graph.pipeline.study import as_study
from moda_graph.workspace.workspace import now
from moda_models.network.adjacency import adjacency, distinct_edges
from moda_models.skill.baselines import held_out_baselines, random_walk
from moda_models.skill.verdict import skill

PREDICTORS = ["model", "low", "high", "ridge", "random_walk", "neighbour_mean", "degree"]


def holdout(run):
    return {name: getattr(run.record.holdout, name) for name in PREDICTORS}


def whole_graph_walk(run):
    """On the same folds, over every relationship but miRNA targeting that touches a measured or network molecule."""
    links = run.frame("context_links").filter(pl.col("type").str.contains("^[A-Z]"))
    links = links.filter(~pl.col("type").is_in(["TARGETS", "IN_PATHWAY"]))
    size, values = run.frame("context_nodes").height, context_of(run).values[:, 0]
    matrix = adjacency(size, distinct_edges(links.select("source", "target").to_numpy().astype(np.int64))[0])
    folds, kinds = run.arrays("predictions")["fold"], pd.factorize(run.table("network")["kind"])[0]
    importance, rows = np.append(values, np.full(size - len(values), np.nan)), np.flatnonzero(folds >= 0)
    walk = held_out_baselines(matrix, importance, folds)["random_walk"]
    return skill(values[rows], {"model": walk[rows]}, (kinds * 5 + folds)[rows])["model"]


def shuffled(run, store, seed):
    """The run trained again, with each molecule's values given to another."""
    run, measured = run.copy(), run.table("measured")
    rows = measured.index[measured["importance"].notna()]
    measured.loc[rows, STATISTICS] = measured.loc[np.random.default_rng(seed).permutation(rows), STATISTICS].to_numpy()
    run.put_table("measured", measured)
    tensors, values = run.arrays("tensors"), measured.set_index("id").reindex(run.table("network")["id"])
    run.put_arrays("tensors", tensors | {"values": values[STATISTICS[: tensors["values"].shape[1]]].to_numpy()})
    return again(run, store, "train")


def after_deletion(whole, study, store):
    """The whole pipeline on an input without a fifth of its genes, judged on those genes."""
    with scratch() as folder:
        run = analyse(without_a_fifth(study, folder), store)
    genes, inputs = deleted(whole, run), network_inputs(run)
    walk = pd.Series(random_walk(inputs.matrix, inputs.values[:, 0], inputs.has_values), run.table("network")["id"])
    best = genes[genes["score"] >= 0.9]
    return {
        "deleted_model": genes["score"].corr(genes["truth"], "spearman"),
        "deleted_walk": genes["id"].map(walk).corr(genes["truth"], "spearman"),
        "stated_hit_rate": best["hit_rate"].mean(),
        "true_hit_rate": (best["truth"] > genes["truth"].quantile(0.75)).mean(),
    }


def on_real_graph(store, study):
    run = analyse(study, store)
    others = {name: holdout(again(run, store, "train", architecture=name))["model"] for name in ("gcn", "sage")}
    null = holdout(shuffled(run, store, (*BROAD, *PAN_CANCER).index(study.name)))
    row = {"study": study.name} | holdout(run) | {"whole_graph_walk": whole_graph_walk(run)} | others
    return run, row | after_deletion(run, study, store) | {f"shuffled_{key}": null[key] for key in PREDICTORS[:3]}


def borrowing(store, study):
    study = as_study(study, name="borrower", borrow=[name for name in PAN_CANCER if name != study.name])
    return holdout(analyse(study, store, until="train"))


def on_rewired_graph(store, study):
    run = analyse(study, store, until="train")
    row = {"study": study.name} | holdout(run)
    run.put_frame("context_links", run.frame("context_links").filter(~pl.col("type").is_in([*POSITIONS, *NAMES])))
    return row | {"without_position_and_names": holdout(again(run, store, "train"))["model"]}


def rewire(relationships):
    """Swap ends within each type and set of sources, which keeps every molecule's degree in each."""
    for _, group in relationships.group_by("type", "sources", maintain_order=True):
        ids = pl.concat([group["source"], group["target"]]).unique().sort()
        ends = group.select(pl.col("source", "target").cast(pl.Enum(ids)).to_physical())
        graph = igraph.Graph(len(ids), ends.rows(), directed=True)
        if group.height > 3:
            graph.rewire(5 * group.height)
        swapped = np.array(graph.get_edgelist())
        yield group.with_columns(source=ids.gather(swapped[:, 0]), target=ids.gather(swapped[:, 1]))


def with_means(table):
    groups = {"mean of the first four": BROAD, "mean of pan-cancer": PAN_CANCER}
    means = [
        dict(table[table["study"].isin(names)].mean(numeric_only=True), study=label) for label, names in groups.items()
    ]
    table = pd.concat([table, pd.DataFrame(means)]).dropna(subset="model")
    return table.assign(ratio=table["model"] / table["random_walk"])


if __name__ == "__main__":
    random.seed(0)  # igraph draws from it
    cohorts = named(*BROAD, *PAN_CANCER)
    with scratch() as workspace, real_project(workspace) as project:
        runs, rows = zip(*in_parallel(on_real_graph, workspace, cohorts), strict=True)
        report(with_means(pd.DataFrame(rows)))
        for each in runs[len(BROAD) :]:
            each.record.published_at = now()
            project.store.runs.write(each, replace=False)
        borrowed = pd.DataFrame(in_parallel(borrowing, workspace, cohorts[len(BROAD) :])).assign(study=PAN_CANCER)
        report(with_means(borrowed))
        real = project.store.workspace.load_graph()
    with scratch() as workspace, Project(workspace, neo4j="") as project:
        rewired = pl.concat(rewire(real.relationships)).unique(["source", "target", "type"], maintain_order=True)
        project.store.graph.replace(replace(real, relationships=rewired))
        print(f"Rewired: {rewired.height:,} of {real.relationships.height:,} relationships")
        report(with_means(pd.DataFrame(in_parallel(on_rewired_graph, workspace, cohorts))))
