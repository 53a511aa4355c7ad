"""The classes in a user's table are tested as processes, with the features that are no molecule."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from moda_graph import Project, Study
from moda_graph.demo.simulation import simulate
from moda_graph.pipeline.detect.communities import find_again
from moda_graph.pipeline.stage import Job
from moda_graph.pipeline.stages import analyse

# Of the planted class, two are in the graph.
PLANTED = ["C90001", "C90002", *(f"peak {n}" for n in range(8))]
NAMES = [*PLANTED, *(f"C{90003 + n}" for n in range(70)), *(f"peak {n}" for n in range(8, 28))]
CLASSES = ["Planted"] * 10 + [f"Class {n % 9}" for n in range(90)]
SAMPLES = pd.DataFrame({"sample": [f"S{n:02}" for n in range(24)], "group": ["ill", "well"] * 12})
IS_ILL = (SAMPLES["group"] == "ill").to_numpy()
VALUES = np.random.default_rng(0).normal(10, 1, (100, 24)) + 1.5 * np.outer(np.isin(NAMES, PLANTED), IS_ILL)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    with Project(folder / "workspace") as project:
        project.build(simulate(folder, rna_only=True).graph_file)
        yield project.store


def scored(store, **settings):
    table = pd.DataFrame({"name": NAMES, "Sub pathway": CLASSES} | dict(zip(SAMPLES["sample"], VALUES.T, strict=True)))
    omic = {"file": table, "scale": "log2", "normalise": "none"} | settings
    study = Study(name="own", samples={"file": SAMPLES, "contrasts": [["ill", "well"]]}, omics={"metabolite": omic})
    return analyse(study, store, until="score")


def test_a_planted_class_of_mostly_unknown_features_is_the_one_finding(store):
    run = scored(store)
    (found,) = run.table("processes").query("grade == 'finding'").itertuples()
    assert (found.name, found.source, found.direction, found.measured) == (
        "Planted",
        "metabolite: Sub pathway",
        "up",
        10,
    )
    assert any(each.startswith("peak") for each in found.leading)

    variances = VALUES.var(axis=1)
    sums = (VALUES / np.sqrt(variances + np.median(variances))[:, None])[:10].sum(axis=0)
    expected = stats.ttest_ind(sums[IS_ILL], sums[~IS_ILL]).pvalue
    tests = run.table("process_tests").set_index("name")
    assert tests.loc["Planted", "p_differential"] == pytest.approx(expected, rel=1e-3)


def test_nothing_else_changes(store):
    run, plain = scored(store), scored(store, classes=[])
    assert plain.table("processes").empty and len(plain.table("measured_communities"))
    find_again(again := run.copy(), Job(0, store))
    for name in ("mapping", "effects", "measured", "measured_communities", "community_tests"):
        assert run.contents[f"{name}.tsv"] == plain.contents[f"{name}.tsv"] == again.contents[f"{name}.tsv"]


def test_features_that_the_study_leaves_out_are_no_members(store):
    run = scored(store, map={"peak 0": ""}, internal_standards=["peak 1"])
    assert run.table("processes").set_index("name").loc["Planted", "measured"] <= 8


def test_a_table_of_results_with_classes_in_its_id_table(store):
    ill, well = VALUES[:, IS_ILL], VALUES[:, ~IS_ILL]
    p_values = stats.ttest_ind(ill, well, axis=1).pvalue
    table = pd.DataFrame({"name": NAMES, "logFC": ill.mean(axis=1) - well.mean(axis=1), "pvalue": p_values})
    results = {"file": table.assign(FDR=stats.false_discovery_control(p_values))}
    results["id_table"] = pd.DataFrame({"name": NAMES, "class": CLASSES})
    processes = analyse(Study(name="own", results={"metabolite": results}), store, until="score").table("processes")
    assert processes.query("grade == 'finding'")[["name", "measured"]].to_numpy().tolist() == [["Planted", 10]]
