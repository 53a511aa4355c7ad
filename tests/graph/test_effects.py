"""Signed effects, on a study whose contrasts and omics disagree."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy import stats
from writing import frames

from moda_graph import Project, Study
from moda_graph.cli import main
from moda_models.importance.effects import molecule_effects

CONTRASTS = [["early", "healthy"], ["late", "healthy"], ["late", "early"]]


@pytest.fixture(scope="module")
def disagreeing(demo, demo_workspace, tmp_path_factory):
    """The planted genes' mRNA rises early and is back to normal late. One gene's protein falls early instead."""
    genes, rng = frames(demo)[1].index, np.random.default_rng(0)
    planted, groups = [gene for gene in genes if gene in demo.simulation.planted], np.repeat(["healthy", "early", "late"], 15)  # fmt: skip
    names = [f"s{number}" for number in range(len(groups))]
    mrna, protein = (pd.DataFrame(rng.normal(8, 0.5, (len(genes), len(names))), genes, names) for _ in range(2))
    mrna.loc[planted, groups == "early"] += 2.5
    protein.loc[planted[0], groups == "early"] -= 6
    protein.loc[genes.difference(planted)[0]] = 8
    study = Study(
        name="disagreeing",
        samples={"file": pd.DataFrame({"sample": names, "group": groups}), "contrasts": CONTRASTS},
        omics={"mrna": {"file": mrna, "scale": "log2"}, "protein": {"file": protein, "scale": "log2"}},
        importance={"moderated": False},
        model={"ensemble": 1},
    )
    with Project(shutil.copytree(demo_workspace, tmp_path_factory.mktemp("effects") / "copy"), neo4j="") as project:
        yield project, project.run(study), planted, {"mrna": mrna, "protein": protein}, groups


def test_every_measured_molecule_has_scipys_effect_in_each_omic_and_contrast(disagreeing):
    _, run, _, omics, groups = disagreeing
    assert len(run.effects) == 3 * sum(map(len, omics.values()))
    for omic, given in omics.items():
        values = given[given.std(axis=1) > 0]
        for case, reference in CONTRASTS:
            found = (
                run.effects_in(f"{case} vs {reference}")
                .query(f"omic == {omic!r}")
                .set_index("symbol")
                .loc[values.index]
            )
            sides = values.loc[:, groups == case], values.loc[:, groups == reference]
            change, test = sides[0].mean(axis=1) - sides[1].mean(axis=1), stats.ttest_ind(*sides, axis=1)
            np.testing.assert_allclose(found["log2_fold_change"], change, atol=1e-9)
            np.testing.assert_allclose(found["fdr"], stats.false_discovery_control(test.pvalue))
            assert found["direction"].tolist() == np.where(change > 0, "up", "down").tolist()
    assert run.effects["direction"].isna().sum() == 3  # the constant protein


def test_a_community_has_a_direction_and_a_q_value_in_each_contrast(disagreeing):
    _, run, planted, _, _ = disagreeing
    best = run.communities.iloc[0]
    measured = set(best["labels"][: best["measured"]])
    assert len(measured & set(planted)) > len(measured) / 2
    tests = run.table("community_tests").query("community == 1").set_index("contrast")
    assert tests["direction"][["early vs healthy", "late vs early"]].tolist() == ["up", "down"]
    assert (tests["q_differential"] <= 0.05).to_dict() == {"early vs healthy": True, "late vs early": True, "late vs healthy": False}  # fmt: skip
    assert tests.loc["early vs healthy", "down"] == (planted[0] in measured)  # the gene whose protein fell
    assert best[["direction", "q_value"]].tolist() == tests.loc[best["contrast"], ["direction", "q_value"]].tolist()


def test_communities_and_hubs_are_listed_by_contrast(disagreeing):
    _, run, _, _, _ = disagreeing
    verdicts = {
        name: run.communities_in(name).set_index("community").loc[1] for name in run.effects["contrast"].unique()
    }
    assert [name for name, each in verdicts.items() if each["grade"] == "none"] == ["late vs healthy"]
    assert not verdicts["late vs healthy"]["disease_related"]
    assert [verdicts[name]["direction"] for name in ("early vs healthy", "late vs early")] == ["up", "down"]
    assert [name for name, each in verdicts.items() if each["score"] > 0] == [run.communities["contrast"][0]]
    assert sorted(hub for name in verdicts for hub in run.hubs_in(name)["id"]) == sorted(run.hubs["id"]) != []


def test_a_member_outside_the_network_is_explained_and_compared(disagreeing):
    project, run, _, _, _ = disagreeing
    inside, member = run.table("network"), run.scores[run.scores["hop"].isna()].iloc[0]
    explanation, community = run.explain(member["symbol"]), run.communities.iloc[member["communities"][0] - 1]
    assert f"score {member['score']:.3f}" in explanation.summary()
    assert "outside the disease network" in explanation.summary()
    assert f"{community['name']}: {community['direction']} in {community['contrast']}" in explanation.summary()
    assert len(explanation.communities) == 3 * len(member["communities"])

    compared = project.compare("disagreeing", "demo").networks.iloc[0]
    assert compared["hidden_share"] == pytest.approx(1 - inside["measured"].mean())
    assert run.to_pyg().id == inside["id"].tolist()


def test_opposite_omics_do_not_cancel(disagreeing):
    _, run, planted, _, _ = disagreeing
    explanation = run.explain(planted[0])
    assert "mRNA, early vs healthy: up" in explanation.summary()
    assert "protein, early vs healthy: down" in explanation.summary()
    expected = {"early vs healthy": -1, "late vs early": 1}[explanation.molecule["contrast"]]
    assert explanation.molecule["direction"] == pytest.approx(expected, abs=0.01)


def test_a_molecule_outside_the_network_is_explained_too(disagreeing):
    project, run, _, _, _ = disagreeing
    measured = run.effects[~run.effects["id"].isin(run.scores["id"])]["symbol"].iloc[0]
    explanation = run.explain(measured)
    assert "outside the disease network" in explanation.summary()
    assert len(explanation.effects) == 6
    every = project.query("MATCH (m:Molecule) RETURN m.id AS id")["id"]
    hidden = every[~every.isin([*run.effects["id"], *run.scores["id"]])].iloc[0]
    assert "did not measure it" in run.explain(hidden).summary()


def test_the_command_shows_the_leading_rows_or_all(disagreeing):
    project, run, _, _, _ = disagreeing

    def effects(*options):
        return CliRunner().invoke(main, ["-w", str(project.path), "effects", *options], catch_exceptions=False)

    assert f"And {len(run.effects) - 25:,} more" in effects().stderr
    assert len(json.loads(effects("--contrast", "Late vs early", "--format", "json").stdout)) == len(run.effects) / 3
    assert "it has 'early vs healthy'" in effects("--contrast", "early").stderr.replace("'late vs early', ", "")


def test_a_molecule_with_two_features_takes_the_better_and_pays_for_the_choice():
    tests = pd.DataFrame({"position": [0, 1], "log2_fold_change": [1.5, -3], "t": [2, -4], "p_value": [0.1, 0.01], "fdr": [0.1, 0.03]})  # fmt: skip
    tests = tests.assign(omic="mrna", contrast="a vs b", feature=["x", "y"], importance=0.5, differential=[False, True])
    (effect,) = molecule_effects(tests, tests[["omic", "position"]].assign(id="hgnc:1"), 0.05).itertuples()
    assert (effect.feature, effect.direction, effect.log2_fold_change) == ("y", "down", -3)
    assert (effect.fdr, effect.differential) == (0.06, False)
