"""Traits and survival, from the sample table to a run and its validation, on the demo's graph."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from moda_graph import InputError, Study, init_study
from moda_models.panels.survival_curves import kaplan_meier

SURVIVAL = {"time": "days", "event": "status"}


def cohort(demo, random_seed, name, **outcome):
    """The planted genes share a factor, which raises BMI and shortens life."""
    rng, size = np.random.default_rng(random_seed), 60
    genes, names = pd.Index([f"SIM{n}" for n in range(1, 901)], name="gene"), [f"{name}{n:02}" for n in range(size)]
    factor = rng.normal(size=size)
    values = rng.normal(8, 1, (900, size)) + np.outer(genes.isin(demo.simulation.planted), factor)
    death, end = rng.exponential(500 * np.exp(-1.5 * factor)), rng.uniform(200, 2000, size)
    samples = pd.DataFrame(
        {"sample": names, "BMI": 27 + 4 * factor + rng.normal(size=size), "age": rng.normal(60, 8, size)}
    )
    samples = samples.assign(days=np.minimum(death, end).round(), status=np.where(death < end, "Dead", "Alive"))
    omics = {"mrna": {"file": pd.DataFrame(values, genes, names)[:850], "scale": "log2"}}
    return Study(name=name, samples={"file": samples, **outcome}, omics=omics)


def test_a_run_finds_what_goes_with_a_trait_and_survival_and_another_cohort_confirms_it(project, demo):
    study = cohort(demo, 0, "first", trait="BMI", survival=SURVIVAL)
    run = project.run(study)
    tests = run.table("community_tests").query("community == 1")
    assert tests[["contrast", "direction", "grade"]].to_numpy().tolist() == [
        ["higher BMI", "up", "finding"],
        ["shorter survival", "up", "finding"],
    ]
    assert set(run.hubs.query("role == 'measured' and community == 1")["symbol"]) <= demo.simulation.planted
    gene = run.hubs["symbol"][0]
    line = stats.linregress(study.samples.file["BMI"], study.omics["mrna"].file[0].loc[gene])
    effect = run.effects_in("bmi").set_index("symbol").loc[gene]
    assert (effect["coefficient"], effect["effect_size"]) == pytest.approx((line.slope, line.rvalue), rel=1e-4)
    assert run.effects_in("survival")["log2_fold_change"].isna().all()
    assert set(run.hidden["contrast"]) == set(run.upstream["contrast"]) == {"higher BMI", "shorter survival"}
    with pytest.raises(InputError, match="no groups of samples to cross-validate"):
        run.validate()
    with pytest.raises(InputError, match="samples or patients of 'first'"):
        run.validate(study.model_copy(update={"name": "again"}))

    result = run.validate(cohort(demo, 1, "second", survival=SURVIVAL, covariates=["age"]))
    best = result.table.query("community == 1").iloc[0]
    assert best["low"] > 1.2 and best["fdr"] < 0.01 and best["random_as_good"] == 0
    last = (
        result.survival.query("finding == @best.finding")
        .dropna()
        .pivot(index="time", columns="half", values="survival")
    )
    assert last["high"].iloc[10] < last["low"].iloc[10] - 0.3
    page = run.report().read_text()
    assert "Kaplan-Meier" in page and "Cox regression" in page and "up with higher BMI" in page
    assert project.get_run("first").validations["estimate"].tolist() == pytest.approx(result.table["estimate"].tolist())


def test_kaplan_meier_equals_scipys():
    rng = np.random.default_rng(0)
    time, event, moments = rng.integers(1, 12, 40).astype(float), rng.random(40) < 0.6, np.arange(0, 11.5, 0.5)
    share, at_risk = kaplan_meier(time, event, moments)
    np.testing.assert_allclose(share, stats.ecdf(stats.CensoredData.right_censored(time, ~event)).sf.evaluate(moments))
    assert at_risk.tolist() == [(time >= each).sum() for each in moments]


def test_init_asks_for_the_outcome_of_a_table_without_groups(project, demo, tmp_path):
    study, asked = cohort(demo, 0, "first", trait="BMI"), []
    study.samples.file.assign(status="Dead").to_csv(tmp_path / "samples.csv", index=False)
    study.omics["mrna"].file[0].to_csv(tmp_path / "values.csv")

    def first_choice(question):
        asked.append([each.meaning for each in question.choices])
        return question.choices[0]

    init_study(
        tmp_path / "samples.csv",
        tmp_path / "values.csv",
        output=tmp_path / "new.toml",
        project=project,
        ask=first_choice,
    )
    assert asked[0] == ["survival by days and status", "the trait BMI", "the trait age", "the trait days"]
    assert project.check(tmp_path / "new.toml").contrasts["events"].tolist() == [60]
