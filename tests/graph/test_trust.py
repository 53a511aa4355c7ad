"""The self-check, and what a run may claim because of it."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from writing import frames, graph_file, study_of

import moda_graph as moda
from moda_graph.demo.simulation import simulate
from moda_graph.pipeline import stages
from moda_graph.pipeline.repeating import fifths
from moda_graph.results.labels import labels_of
from moda_loaders.omics.matrix import read_omics
from moda_models.importance.settings import SeedSettings
from moda_models.skill.states import ABOVE_CHANCE

QUICK = {"epochs": 2}


def test_the_self_check_is_recorded_and_decides_what_hidden_molecules_may_be(demo):
    run, holdout = demo.run, demo.run.record["holdout"]
    assert holdout["low"] < holdout["model"] < holdout["high"]
    assert holdout["molecules"] == len(run.effects)
    assert min(holdout["random_walk"], holdout["neighbour_mean"]) > 0.1 > abs(holdout["degree"])
    states = dict(run.skill[["kind", "state"]].to_numpy())
    assert states["protein"] in ABOVE_CHANCE and states["metabolite"] == "untestable"
    hidden = run.hubs.query("not measured")
    assert set(hidden["kind"]) == {"protein"} and (hidden["hit_rate"] > 0.25).all()
    assert set(hidden["direction"]) == {"up"} and (hidden["direction_probability"] >= 0.9).all()
    assert set(run.candidates["symbol"]) == {each for each in demo.simulation.hidden if each.startswith("C")}
    assert (run.scores.query("not measured and kind == 'protein'")["spread"] > 0).all()


def test_without_skill_no_hidden_molecule_is_a_hub(project, demo):
    samples, matrix = frames(demo)
    # Outside the planted module, every gene gets another's values.
    others = matrix.index[~matrix.index.isin(demo.simulation.planted)]
    matrix.loc[others] = np.random.default_rng(0).permutation(matrix.loc[others].to_numpy())
    run = project.run(study_of(samples, matrix, model=QUICK))
    assert run.record["holdout"]["kinds"]["protein"]["state"] == "no skill"
    assert "no skill for protein-coding" in " ".join(run.caveats)
    assert len(run.hubs) and run.hubs["measured"].all() and set(run.candidates["kind"]) == {"metabolite"}


def test_a_handful_of_measurements_gives_leads_with_untested_members(project, demo):
    samples, matrix = frames(demo)
    run = project.run(study_of(samples, matrix[matrix.index.isin(demo.simulation.planted)].head(2)))
    assert run.hubs.empty and set(run.skill["state"]) == {"untestable"} and run.record["holdout"]["model"] is None
    assert set(run.candidates["status"]) == {"untested, in a lead"}
    assert set(run.communities["grade"]) == {"untested"}
    assert "could not be tested" in run.explain(run.candidates["id"][0]).summary()


def test_borrowing_helps_the_molecules_that_the_other_run_measured_and_no_others(project, demo):
    samples, matrix = frames(demo)
    lacking = matrix.index[::4]
    study = study_of(samples, matrix.drop(lacking), model=QUICK)
    alone, run = project.run(study, name="alone"), project.run(study.model_copy(update={"borrow": ("demo",)}))
    assert alone.record["borrowed"] == [] and [each["run"] for each in run.record["borrowed"]] == ["demo"]
    hidden, before = (each.scores.query("not measured").set_index("symbol").sort_index() for each in (run, alone))
    helped = hidden.index.isin(lacking)
    assert (hidden["borrowed"] == helped).all() and hidden["prediction"][~helped].equals(before["prediction"][~helped])
    truth = demo.run.effects.set_index("symbol")["t"]
    with_it, without = (
        each.hidden.set_index("symbol").loc[lacking, "t"].corr(truth, "spearman") for each in (run, alone)
    )
    assert with_it > 0.9 > without and set(run.hidden.query("basis == 'borrowed'")["symbol"]) == set(lacking)
    # The borrowed skill must not vouch for the molecules that nobody measured.
    assert run.record["holdout"]["kinds"] == alone.record["holdout"]["kinds"]
    assert run.record["holdout"]["borrowing"]["protein"]["model"] > 0.9
    explanation = run.explain(hidden.index[helped][0])
    assert explanation.borrowed["run"].tolist() == ["demo"] and "in borrowed runs" in explanation.summary()


@pytest.mark.parametrize(
    ("name", "borrow", "message"),
    [("new", "demo", "same data file"), ("new", "dmo", "did you mean 'demo'"), ("demo", "demo", "this study itself")],
)
def test_a_run_that_cannot_be_borrowed_from_is_refused(moda, demo, project, name, borrow, message):
    study = project.path / "simulated/study.toml"
    study.write_text(f'borrow = ["{borrow}"]\n' + study.read_text())
    assert message in moda("run", study, "--name", name, "--replace", status=1).stderr


def test_an_explanation_names_the_neighbours_that_rose_and_paths_that_exist(demo):
    run, hub = demo.run, demo.run.hubs.query("not measured")["symbol"].iloc[0]
    explanation, symbols = run.explain(hub.lower(), 5), run.scores.set_index("id")["symbol"]
    drivers = explanation.drivers
    assert set(drivers["symbol"]) <= demo.simulation.planted and set(drivers["change"]) == {"up"}
    edges = {frozenset(symbols[[row.source, row.target]]) for row in run.edges.itertuples()}
    symbol_of = dict(zip(labels_of(run.scores), run.scores["symbol"], strict=True))
    for driver, path in zip(drivers["symbol"], drivers["path"], strict=True):
        stops = [symbol_of[label] for label in re.split(r" <?-\[.*?\]->? ", path)]
        assert (stops[0], stops[-1]) == (hub, driver) and path.count("simulated_edges") == len(stops) - 1
        assert {frozenset(stops[:2]), frozenset(stops[-2:])} <= edges
    average = explanation.hidden["t"].item() - explanation.features["contribution"].sum()
    assert average == pytest.approx(run.effects["t"].mean()) and "Prediction, disease vs healthy: up" in str(
        explanation
    )
    assert run.explain(drivers["id"][0]).statistics["feature"].tolist() == [drivers["symbol"][0]]


def test_a_score_that_rests_on_position_says_so(tmp_path):
    simulation = simulate(tmp_path / "files", rna_only=True)
    genes = pd.read_csv(tmp_path / "files/genes.tsv", sep="\t")
    genes.assign(location=[f"{row % 9 + 1}q11" for row in genes.index]).to_csv(tmp_path / "files/genes.tsv", sep="\t")
    lost = set(genes["symbol"][::9])
    matrix = pd.read_csv(tmp_path / "files/mrna.tsv", sep="\t", index_col=0)
    matrix.loc[matrix.index.isin(lost), matrix.columns.str.endswith("disease")] -= 1.2
    matrix.to_csv(tmp_path / "files/mrna.tsv", sep="\t")
    with moda.Project(tmp_path / "w") as project:
        project.build(simulation.graph_file)
        run = project.run(simulation.study_file)
    hidden = run.scores.query("not measured and symbol in @lost")
    assert "place on the chromosome" in run.explain(hidden["id"].iloc[len(hidden) // 2]).summary()


def test_explain_prints_its_tables_or_says_why_it_cannot(moda, demo):
    hub = demo.run.hubs.query("not measured").iloc[0]
    assert "proved to be in the top quarter" in moda("explain", hub["id"].upper()).stdout
    assert "gate" in json.loads(moda("explain", hub["symbol"], "--table", "features", "--format", "json").stdout)[0]
    outside = next(f"SIM{n}" for n in range(1, 900) if f"SIM{n}" not in set(demo.run.scores["symbol"]))
    assert "outside the disease network" in moda("explain", outside).stdout
    assert "has no molecule 'nothing'" in moda("explain", "nothing", status=1).stderr


@pytest.mark.parametrize("weights", ["embedding", "product"])
def test_the_papers_weights_give_other_communities_and_a_stricter_test(project, demo, weights):
    plain = project.detect(max_size=12).communities
    run = project.detect(weights=weights)
    assert set(map(frozenset, run.communities["members"])) != set(map(frozenset, plain["members"]))
    assert run.communities["q_stands_out"].min() >= 1 / 21 / len(run.communities)
    related = run.communities.query("disease_related")["members"].explode()
    assert len(set(run.scores.set_index("id")["symbol"][related]) & demo.simulation.planted) > 5


def test_stability_is_kept_with_the_run_and_changes_nothing_else(moda, project, demo, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    study = project.path / "simulated/study.toml"
    assert "moda stability STUDY.toml" in moda("stability", status=1).stderr
    moda("stability", study, "--resamples", 1, "--seeds", 1)
    run = project.get_run()
    assert run.scores.equals(demo.run.scores) and run.stability["id"].tolist() == run.hubs["id"].tolist()
    assert run.sensitivity["change"].tolist() == [
        "without 6 patients",
        *("random_seed = 1", "hops = 1", "hops = 3", "max_degree = 50", "max_degree = 200", "clique_size = 4"),
    ]
    sizes = run.sensitivity.set_index("change")["molecules"]
    assert sizes["hops = 1"] < len(run.scores) < sizes["hops = 3"]
    assert run.stability["random_seeds"].mean() > 0.7
    assert len(json.loads(moda("stability", "--trials", "--format", "json").stdout)) == 7
    (matrix := study.with_name("mrna.tsv")).write_text(matrix.read_text() + "\n")
    assert "differs from the run 'demo' in 'mrna'" in moda("stability", study, status=1).stderr


def test_patients_who_are_left_out_take_no_part(project, demo):
    samples, matrix = frames(demo)
    kept = samples[samples["patient"] != "P03"]
    study, smaller = study_of(samples, matrix), study_of(kept, matrix[kept["sample"]])
    first = stages.analyse(study, project.store, ["patient p03"], until="score")
    second = stages.analyse(smaller, project.store, until="score")
    assert first.table("importance").equals(second.table("importance")) and first.record.contrasts[0].pairs == 29


def test_the_communities_tests_do_not_depend_on_the_seeds(project, demo):
    study = moda.Study.from_file(project.path / "simulated/study.toml")
    elsewhere = demo.run.scores.query("measured and hop == 2")["id"].tail(3).tolist()
    files = stages.analyse(
        study.model_copy(update={"seeds": SeedSettings(molecules=elsewhere)}), project.store, until="score"
    )
    assert files.table("community_tests").equals(demo.run.table("community_tests"))


def test_finding_the_communities_again_gives_those_of_a_whole_run(project, demo):
    assert project.detect(clique_size=4).record["found_with"]["clique_size"] == 4
    again = project.detect(clique_size=3)
    for table in ("communities", "community_edges", "hubs", "scores"):
        pd.testing.assert_frame_equal(again.table(table), demo.run.table(table))


def test_only_finding_other_communities_needs_the_runs_graph(project, tmp_path):
    project.build(graph_file(tmp_path, {}))
    assert len(project.detect(max_hubs=3).hubs) == 3
    with pytest.raises(moda.StoreError, match="graph has changed"):
        project.detect(max_size=8)


def test_stability_needs_no_model_for_measured_hubs(project, demo, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    study = study_of(*frames(demo), model={"ensemble": 1, "epochs": 1}, communities={"hub_score": 1})
    run = project.run(study)
    stability = run.assess_stability(resamples=1, seeds=1)
    assert run.hubs["measured"].all()
    assert stability["random_seeds"].eq(1).all()
    assert run.sensitivity["molecules"].isna().tolist() == [True] * 2 + [False] * 5
    left_out = fifths(read_omics(study.samples, study.omics)[0].samples, 0)[0]
    whole = stages.analyse(study, project.store, left_out).table("hubs")["id"]
    assert stability["patients"].tolist() == stability["id"].isin(whole).tolist()
