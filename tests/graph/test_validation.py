"""The demo's hubs on a second simulated cohort, which measures other genes on another scale, and on its own."""

import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from writing import frames, study_of

from moda_graph import AnalysisError, InputError, Study
from moda_graph.pipeline.validation.matching import match_groups
from moda_models.panels import classifier

GROUPS = np.repeat(["control", "mild", "severe"], [24, 12, 12])


@pytest.fixture(autouse=True)
def _fewer_repeats(monkeypatch):
    monkeypatch.setattr(classifier, "_REPEATS", 1)


@pytest.fixture
def second(demo):
    """Unpaired, in linear units. The planted genes rise, bar one that falls and one that is not on the array."""
    rng, hubs = np.random.default_rng(1), demo.run.hubs.query("role == 'measured'")["symbol"].tolist()
    genes, names = pd.Index([f"SIM{n}" for n in range(1, 901)], name="gene"), [f"S{n}" for n in range(48)]
    effects = np.where(genes == hubs[-1], -1, 1.0 * genes.isin(demo.simulation.planted))
    values = rng.normal(5, 1, (900, 48)) + np.outer(effects, np.repeat([0, 1, 2], [24, 12, 12]))
    samples = pd.DataFrame({"sample": names, "group": GROUPS, "age": rng.normal(60, 5, 48) + 6 * (GROUPS != "control")})
    return samples, pd.DataFrame(np.exp2(values), genes, names).drop(hubs[-2])


def study_from(samples, matrix, contrasts=(("mild", "control"), ("severe", "control")), **more):
    return Study(
        name="second",
        samples={"file": samples, "contrasts": contrasts, **more},
        omics={"mrna": {"file": matrix, "scale": "linear"}},
    )


def test_matched_groups_give_both_modes_with_every_baseline_at_the_panels_size(project, demo, second):
    run, hubs = project.get_run(), demo.run.hubs.query("role != 'upstream'")
    match = [("control", "healthy"), ("MILD", "disease"), ("severe", "disease")]
    result = run.validate(study_from(*second), match=match, covariates=["age"], panels={"noise": ["SIM1", "SIM2"]})
    frozen, within = (result.table.query("mode == @mode").set_index("panel") for mode in ("frozen", "cross-validated"))
    baselines, measured = (
        ["random forest", "LASSO", "top differential", "sparse PLS-DA", "random"],
        hubs["measured"].sum() - 1,
    )
    assert set(frozen["size"][["measured only", *baselines]]) == {measured} and "hidden only" not in frozen.index
    assert set(within["size"][["measured + hidden", *baselines]]) == {len(hubs) - 1}
    assert within["size"][["hidden only", "covariate: age", "file: noise"]].tolist() == [3, 1, 2]
    assert frozen["auc_low"]["measured only"] > 0.5 and frozen["auc_low"]["random"] < 0.5 < frozen["auc_high"]["random"]
    assert within["auc_low"]["hidden only"] > 0.5 and within["p_delong"]["file: noise"] < 0.01
    trial = result.trials[0]
    assert trial.class_names == ["control", "mild + severe"] and np.bincount(trial.classes).tolist() == [24, 24]
    assert frozen["auc"]["seeds"] == pytest.approx(roc_auc_score(trial.classes, trial.chances["seeds"][:, 1]))

    *_, absent, falling = hubs.query("measured")["symbol"]
    molecules = result.molecules.set_index("symbol")
    assert molecules.index[~molecules["detectable"]].tolist() == [absent] and set(molecules["grade"]) == {"finding"}
    assert molecules["same_direction"].to_dict() == dict.fromkeys(hubs["symbol"], True) | {absent: None, falling: False}
    assert project.get_run().validations["auc"].tolist() == pytest.approx(result.table["auc"].tolist())


def test_a_hub_outside_the_network_has_its_direction(project, demo, second):
    """With one hop from an unrelated seed, the network lacks the planted genes."""
    network = {"network": {"hops": 1}, "seeds": {"molecules": ["SIM1"]}, "model": {"ensemble": 1}}
    run = project.run(study_of(*frames(demo), **network), name="narrow")
    outside = run.scores.query("hub and hop.isna()")["id"]
    molecules = run.validate(study_from(*second), match=[("control", "healthy"), ("severe", "disease")]).molecules
    assert molecules.set_index("id")["change"][outside].tolist() == ["up"] * len(outside) != []


def test_the_command_gives_only_the_second_question_for_unmatched_groups_and_names_stay_text(
    moda, project, second, tmp_path
):
    second[0].to_csv(tmp_path / "samples.csv", index=False)
    second[1].to_csv(tmp_path / "array.csv")
    (tmp_path / "$a_{$ & b.txt").write_text("weight,gene\n1,SIM1\n2,SIM2\n3,nothing\n")
    text = '[samples]\nfile = "samples.csv"\ncontrasts = [["severe", "control"]]\n[omics.mrna]\nfile = "array.csv"\nscale = "linear"'
    (tmp_path / "other.toml").write_text(text)
    result = moda("validate", tmp_path / "other.toml", "--panel", tmp_path / "$a_{$ & b.txt", "--format", "json")
    rows = json.loads(result.stdout)
    assert list(rows[0])[:6] == ["panel", "mode", "size", "auc", "auc_low", "auc_high"]
    assert {row["mode"] for row in rows} == {"cross-validated"} and "no frozen classifier" in result.stderr
    assert "2 of the 3 entries" in result.stderr
    assert "file: $a_{$ & b" in "".join(
        ElementTree.parse(project.path / "runs/demo/validation-other.svg").getroot().itertext()
    )
    assert (
        "did you mean 'healthy'"
        in moda("validate", tmp_path / "other.toml", "--match", "control=helthy", status=1).stderr
    )
    (project.path / "simulated/study.toml").rename(moved := project.path / "simulated/moved.toml")
    assert "--discovery" in moda("validate", tmp_path / "other.toml", status=1).stderr
    moda("validate", tmp_path / "other.toml", "--discovery", moved, "--molecules")
    assert len(project.get_run().validations) == len(rows) - 1
    project.detect()
    assert not list((project.publish(replace=True) and project.path / "runs/demo").glob("validation*"))


@pytest.mark.parametrize(
    ("ours", "theirs", "pairs", "expected"),
    [
        ("normal tumour", "Normal Tumor", "", [("normal", "Normal"), ("tumour", "Tumor")]),
        ("normal T2 T3", "BPH primary", "", None),
        ("normal T2 T3", "normal primary", "", None),
        ("normal T2 T3", "normal primary", "primary=T2 primary=T3", [("normal", "normal"), ("T2 T3", "primary")]),
        ("N T", "N T M", "", [("N", "N"), ("T", "T")]),
        ("N T", "N T M", "M=T", [("N", "N"), ("T", "M T")]),
        ("a b", "x y", "x=a y=a", None),
    ],
)
def test_groups_match_by_name_or_as_told(ours, theirs, pairs, expected):
    found = match_groups(
        *(dict.fromkeys(each.split(), ()) for each in (ours, theirs)), [each.split("=") for each in pairs.split()]
    )
    assert (
        found and [(" ".join(a), " ".join(b)) for a, b in zip(found[0].values(), found[1].values(), strict=True)]
    ) == expected


def test_too_few_detectable_hubs_are_refused_and_the_seeds_can_lead(project, demo, second):
    run, (samples, matrix) = project.get_run(), second
    study = study_from(samples, matrix.drop(demo.run.hubs["symbol"][2:], errors="ignore"))
    with pytest.raises(AnalysisError, match=r"has \d+ hubs, and [12] are detectable .* with --seeds"):
        run.validate(study)
    assert run.validate(study, seeds=True).table["panel"][0] == "seeds"


def test_samples_of_the_discovery_are_found_under_other_names_and_on_another_scale(project, demo, second):
    samples, matrix = second
    discovery = frames(demo)[1]
    ours = discovery.filter(like="healthy").sub(discovery.mean(axis=1), axis=0) + 5
    matrix = matrix.loc[matrix.index.intersection(discovery.index)].copy()
    matrix[["S3", "S7"]] = np.exp2(ours.loc[matrix.index].to_numpy()[:, :2])
    with pytest.raises(InputError, match=r"2 of its samples \('S3', 'S7'\)"):
        project.get_run().validate(study_from(samples, matrix))


def test_namesakes_are_no_shared_samples_unless_they_are_a_tcga_patients(project, demo, second):
    (samples, matrix), (own_samples, own) = second, frames(demo)
    names = [f"TCGA-AB-{n:04}-01A" if n else "other" for n in range(60)]
    run = project.run(study_of(own_samples.assign(sample=names), own.set_axis(names, axis=1), model={"epochs": 1}))

    def validate(name):
        return run.validate(study_from(samples.replace("S0", name), matrix.rename(columns={"S0": name})), seeds=True)

    assert len(validate("other").table)
    with pytest.raises(InputError, match="1 of its samples"):
        validate("TCGA.AB.0007.11A")


def test_nested_validation_classifies_real_groups_and_not_shuffled_ones(project, demo, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    samples, matrix = frames(demo)
    quick = {"model": {"epochs": 1, "ensemble": 1}, "importance": {"trees": 20}}
    real = project.run(study_of(samples, matrix, **quick)).validate()
    assert (real.table.set_index("panel")["auc"][["measured only", "seeds", "LASSO"]] > 0.75).all()
    assert real.molecules["folds"].max() == 5 and set(real.table["mode"]) == {"nested"}

    rng = np.random.default_rng(0)
    samples["group"] = samples.groupby("patient")["group"].transform(lambda labels: rng.permutation(labels.to_numpy()))
    lenient = quick | {"importance": {"trees": 20, "fdr": 0.9999, "log2_fold_change": 0}}
    shuffled = project.run(study_of(samples, matrix, **lenient), name="shuffled").validate(seeds=True).table
    assert shuffled["size"][0] > 10 and (shuffled["auc_low"] <= 0.5).all() and (shuffled["auc_high"] >= 0.5).all()
