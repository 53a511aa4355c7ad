from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.feature_selection import f_classif

from moda_models.panels.auc import auc_interval, delong_test
from moda_models.panels.baselines import baseline_panels
from moda_models.panels.classifier import CROSS_VALIDATION_VARIANCE, cross_validate, measures

PROC = Path(__file__).parent / "proc"


def two_columns(scores):
    return np.column_stack([-np.asarray(scores), scores]).astype(float)


@pytest.mark.parametrize("answer", list(pd.read_csv(PROC / "answers.csv").itertuples()), ids=lambda answer: answer.set)
def test_the_area_its_interval_and_delongs_test_equal_procs(answer):
    rows = pd.read_csv(PROC / "scores.csv").query("set == @answer.set")
    classes, first, second = rows["case"].to_numpy(), two_columns(rows["first"]), two_columns(rows["second"])
    assert auc_interval(classes, first) == pytest.approx((answer.auc, answer.low, answer.high), abs=1e-9)
    assert delong_test(classes, first, second) == pytest.approx(answer.p, abs=1e-9)


def test_a_rare_class_is_still_called():
    classes = (np.arange(100) < 90) * 1
    chances = cross_validate(
        np.random.default_rng(0).normal(0.5 * classes[:, None], 1, (100, 40)), classes, np.arange(100), 0
    )
    assert measures(classes, chances, classes)["specificity"] > 0.6


def test_a_perfect_split_of_few_patients_is_not_certain():
    classes = np.arange(12) // 6
    assert auc_interval(classes, two_columns(classes)) == pytest.approx((1, 0.5407, 1), abs=1e-4)


@pytest.mark.parametrize("count", [2, 3])
def test_the_measures_equal_scikit_learns_and_the_interval_the_bootstraps(count):
    rng, classes = np.random.default_rng(0), np.arange(300) % 7 % count
    chances = np.exp(rng.normal(classes[:, None] == np.arange(count), 1))
    chances /= chances.sum(axis=1, keepdims=True)
    called, average = chances.argmax(axis=1), "binary" if count == 2 else "macro"
    found, (area, low, high) = measures(classes, chances, np.arange(count)), auc_interval(classes, chances)
    scores = chances[:, 1] if count == 2 else chances
    assert area == pytest.approx(metrics.roc_auc_score(classes, scores, multi_class="ovr"))
    assert found["pr_auc"] == pytest.approx(metrics.average_precision_score(classes, scores))
    assert found["recall"] == pytest.approx(metrics.recall_score(classes, called, average=average))
    assert found["f1"] == pytest.approx(metrics.f1_score(classes, called, average=average))
    rest = [metrics.recall_score(classes != each, called != each) for each in range(count == 2, count)]
    assert found["specificity"] == pytest.approx(np.mean(rest))
    resampled = [auc_interval(classes[rows], chances[rows])[0] for rows in rng.integers(300, size=(400, 300))]
    assert (high - low) / 2 == pytest.approx(1.96 * np.std(resampled), rel=0.12)


def test_cross_validation_finds_nothing_in_noise_though_each_patient_has_two_alike_samples():
    rng, patients, covered = np.random.default_rng(0), np.arange(60) // 2, []
    for seed in range(20):
        values = rng.normal(size=(30, 20))[patients] + rng.normal(0, 0.1, (60, 20))
        chances = cross_validate(values, patients % 2, patients, seed)
        covered.append(auc_interval(patients[::2] % 2, chances[::2], CROSS_VALIDATION_VARIANCE))
    assert abs(np.mean(covered, axis=0)[0] - 0.5) < 0.08 and sum(low < 0.5 < high for _, low, high in covered) >= 17


@pytest.mark.parametrize("count", [2, 3])
def test_every_baseline_finds_the_informative_features(count):
    rng, classes = np.random.default_rng(0), np.arange(150) % count
    values = rng.normal(size=(150, 200))
    values[:, :3] += 2 * (classes[:, None] == 0)
    values[:, 3:6] += 2 * (classes[:, None] == 1)
    panels = baseline_panels(values, classes, 6, 0)
    assert [set(each) for each in panels.values()] == [set(range(6))] * 4
    assert (
        baseline_panels(values, classes, 30, 0)["top differential"].tolist()
        == np.argsort(-f_classif(values, classes)[0])[:30].tolist()
    )


def test_the_lasso_passes_over_a_copy_that_the_other_methods_pick():
    rng, classes = np.random.default_rng(0), np.arange(200) % 2
    values = rng.normal(size=(200, 50)) + np.outer(classes, [2, 0, 1.3, *[0] * 47])
    values[:, 1] = values[:, 0] - 0.2 * classes + rng.normal(0, 0.01, 200)
    panels = baseline_panels(values, classes, 2, 0)
    assert set(panels["LASSO"]) == {0, 2} and set(panels["sparse PLS-DA"]) == set(panels["top differential"]) == {0, 1}
