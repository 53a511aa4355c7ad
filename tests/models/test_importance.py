from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.cross_decomposition import PLSRegression
from sklearn.ensemble import RandomForestClassifier

from moda_models.importance.design import Design
from moda_models.importance.learners import forest_importance, patient_folds, vip_importance
from moda_models.importance.scaling import missing_mostly_in, to_log_scale
from moda_models.importance.scoring import score_features
from moda_models.importance.seeds import choose_seeds
from moda_models.importance.settings import ImportanceSettings
from moda_models.importance.two_groups import TwoGroups
from moda_models.ranks import false_discovery_rates, percentiles

LIMMA = Path(__file__).parent / "limma"
ANSWERS = pd.read_csv(LIMMA / "answers.csv")
QUICK = ImportanceSettings(trees=20)


def design_of(case, reference, paired, covariates=None):
    size = len(case) + len(reference)
    patients = np.arange(size) % (len(case) if paired else size)
    covariates = np.empty((size, 0)) if covariates is None else covariates
    return Design(np.vstack([case, reference]), TwoGroups(np.arange(size) < len(case), patients, covariates))


@pytest.fixture
def groups():
    rng = np.random.default_rng(1)
    case, reference = rng.normal(8, 1, (2, 20, 60))
    case[:, :3] += [3, -3, 2.5]
    case[rng.random(case.shape) < 0.1] = np.nan
    return case, reference


@pytest.mark.parametrize("name", ANSWERS["design"].unique())
def test_t_p_and_fdr_equal_limmas(name, monkeypatch):
    samples = pd.read_csv(LIMMA / "values.csv")
    values = samples.iloc[:, 4:].to_numpy(copy=True)
    if "gaps" in name:
        values[tuple(pd.read_csv(LIMMA / "gaps.csv").to_numpy().T)] = np.nan
    rows = np.setdiff1d(samples.index, [0, 1, 15, 16, 17] if "partly" in name else [])
    patients = samples["patient"] if name.startswith(("paired", "partly")) else samples.index
    covariates = samples[["dose"] if "partly" in name else ["dose", "batch"] if "covariates" in name else []]
    outcome = TwoGroups(
        samples["case"].to_numpy(bool)[rows], patients.to_numpy()[rows], covariates.to_numpy(float)[rows]
    )
    design = Design(values[rows], outcome)
    monkeypatch.setattr(TwoGroups, "correlation", lambda self, values: 0.4)
    found = score_features(design, QUICK, least_fold_change=1, counts="trend" in name, random_seed=0)
    np.testing.assert_allclose(
        found[["log2_fold_change", "t", "p_value", "fdr"]], ANSWERS[ANSWERS["design"] == name].iloc[:, 1:], rtol=1e-6
    )


@pytest.mark.parametrize("paired", [True, False])
def test_the_ordinary_t_equals_scipys(groups, paired):
    found = score_features(
        design_of(*groups, paired), ImportanceSettings(trees=5, moderated=False), least_fold_change=1, random_seed=0
    )
    expected = (stats.ttest_rel if paired else stats.ttest_ind)(*groups, nan_policy="omit")
    np.testing.assert_allclose(found[["t", "p_value"]].T, [expected.statistic, expected.pvalue], rtol=1e-8)


def test_a_partly_paired_design_finds_its_correlation_and_keeps_its_error_rate():
    rng = np.random.default_rng(0)
    patients = np.r_[0:30, 20:36]
    values = rng.normal(size=(36, 4000))[patients] + rng.normal(size=(46, 4000))
    design = Design(values, TwoGroups(np.arange(46) < 30, patients, np.empty((46, 0))))
    assert design.outcome.kind == "partly paired"
    assert design.outcome.correlation(values) == pytest.approx(0.5, abs=0.05)
    assert (
        score_features(design, QUICK, least_fold_change=1, random_seed=0)["p_value"] < 0.05
    ).mean() == pytest.approx(0.05, abs=0.01)


def test_the_learners_do_not_mistake_a_batch_for_the_group():
    rng = np.random.default_rng(0)
    values, batch = rng.normal(size=(60, 50)), np.r_[[1.0] * 24, [0] * 6, [1] * 6, [0] * 24][:, None]
    values[:, :1] += 10 * batch
    values[:30, 1] += 1.5
    plain, adjusted = (
        score_features(
            design_of(values[:30], values[30:], False, covariates),
            ImportanceSettings(),
            least_fold_change=1,
            random_seed=0,
        )[["forest", "lasso", "vip"]].rank(ascending=False, method="max")
        for covariates in (None, batch)
    )
    assert plain.loc[0].max() <= 2 and adjusted.loc[0].min() > 5 and adjusted.loc[1].max() == 1


def test_folds_keep_a_patients_samples_together_and_share_out_a_rare_group():
    patients, is_case = np.r_[0:45, 5:45], np.arange(85) < 5
    folds = patient_folds(patients, is_case, 0)
    assert (np.sum(folds, axis=0) == 1).all()
    assert all(is_case[fold].sum() == 1 and not set(patients[fold]) & set(patients[~fold]) for fold in folds)


def test_fdr_equals_scipys_and_ignores_untested_features():
    p = np.random.default_rng(0).random(50) ** 3
    np.testing.assert_allclose(false_discovery_rates(np.append(p, np.nan)), [*stats.false_discovery_control(p), np.nan])


def test_percentiles_follow_scipys_ranks():
    values = np.array([3, np.nan, 1, 3, -np.inf, 7])
    np.testing.assert_allclose(percentiles(values), (stats.rankdata(values, nan_policy="omit") - 0.5) / 5)


def test_the_forest_agrees_with_scikit_learns_on_any_number_of_cores(monkeypatch):
    features, is_case = np.random.default_rng(0).normal(size=(80, 9)), np.arange(80) < 15
    features[is_case, :3] += [2, 1, 0.5]
    outcome = TwoGroups(is_case, np.arange(80), np.empty((80, 0)))
    found = forest_importance(features, outcome.response, outcome.weights, 300, 0)
    expected = RandomForestClassifier(300, class_weight="balanced", random_state=0).fit(features, is_case)
    np.testing.assert_allclose(found, expected.feature_importances_, atol=0.04)
    monkeypatch.setattr("moda_models.importance.learners._LEAST_SAMPLES_FOR_THREADS", 0)
    np.testing.assert_array_equal(forest_importance(features, outcome.response, outcome.weights, 300, 0), found)


def test_vip_equals_the_textbook_formula_on_scikit_learns_pls():
    features = stats.zscore(np.random.default_rng(0).normal(size=(30, 12)))
    is_case = np.arange(30) < 14
    pls = PLSRegression(2, scale=False).fit(features, is_case.astype(float))
    explained = (pls.x_scores_**2).sum(axis=0) * pls.y_loadings_[0] ** 2
    np.testing.assert_allclose(
        vip_importance(features, is_case.astype(float)), np.sqrt(12 * pls.x_weights_**2 @ explained / explained.sum())
    )


@pytest.mark.parametrize("least_fold_change", [1, None])
def test_changed_features_lead_and_constant_ones_are_left_out(groups, least_fold_change):
    groups[0][:, 5] = groups[1][:, 5] = 0.1
    table = score_features(
        design_of(*groups, False), ImportanceSettings(), least_fold_change=least_fold_change, random_seed=0
    )
    assert set(table.nlargest(3, "importance").index) == {0, 1, 2}
    assert table["differential"].iloc[:3].all() and table["differential"].sum() <= 4
    assert table.loc[1, "t"] < 0 and 5 not in table.index


def logged(values, scale="linear", normalise="quotient", impute="none", standards=()):
    standards = np.isin(np.arange(len(values[0])), standards)
    return to_log_scale(
        np.array(values, float),
        scale=scale,
        normalise=normalise,
        impute=impute,
        zero_is_missing=True,
        standards=standards,
    )[0]


@pytest.mark.parametrize("scale", ["counts", "linear"])
def test_depth_and_one_dominant_feature_do_not_shift_the_others(scale):
    values = np.outer([1, 2, 4, 8], np.linspace(1000, 9000, 21))
    values[0, 0] *= 1000
    assert np.ptp(logged(values, scale)[:, 1:], axis=0).max() < 1e-9
    assert np.ptp(logged(values, scale, "total")[:, 1:], axis=0).min() > 1


def test_an_internal_standard_scales_the_samples_and_is_left_out():
    np.testing.assert_allclose(
        logged([[1, 4, 8], [4, 4, 8]], normalise="standards", standards=[0]), [[np.nan, 3, 4], [np.nan, 1, 2]]
    )


@pytest.mark.parametrize(("impute", "expected"), [("none", np.nan), ("half_minimum", 1), ("median", 3)])
def test_a_zero_intensity_is_missing_until_imputed(impute, expected):
    np.testing.assert_allclose(
        logged([[0], [4], [8], [64]], normalise="none", impute=impute).ravel(), [expected, 2, 3, 6]
    )


def test_a_feature_that_is_missing_mostly_in_one_group_is_flagged():
    missing, group = np.array([[1, 1, 0], [1, 0, 0], [0, 1, 1], [0, 0, 1]], bool), np.arange(4) < 2
    assert missing_mostly_in(missing, group, ~group).tolist() == [True, False, False]


def seed_candidates():
    genes = pd.DataFrame({"omic": "mrna", "id": [f"g{n:03}" for n in range(300)], "contrasts": 2, "evidence": 0.9})
    genes.loc[299, "contrasts"], genes.loc[0, "evidence"], genes.loc[1, "contrasts"] = 3, 0.5, 0
    metabolites = pd.DataFrame({"omic": "metabolite", "id": ["m1", "m2"], "contrasts": 1, "evidence": 0.8})
    return pd.concat([genes, metabolites], ignore_index=True).assign(direction=-0.9)


def test_a_small_omic_and_the_rarer_direction_get_their_share_of_seeds():
    candidates = seed_candidates()
    candidates.loc[200, ["direction", "evidence"]] = 0.6, 0.6
    seeds = choose_seeds(candidates, [], 50)
    assert len(seeds) == 50
    assert {"m1", "m2", "g299", "g200"} <= set(seeds)
    assert not {"g000", "g001"} & set(seeds)


def test_leaders_take_half_the_places_and_the_strongest_stand_in_where_nothing_is_differential():
    assert choose_seeds(seed_candidates(), ["a", "b", "c"], 4)[:3] == ["a", "b", "g299"]
    assert choose_seeds(seed_candidates().assign(contrasts=0), [], 2) == ["g001", "g002"]


@pytest.mark.parametrize("scale", ["linear", "log2"])
def test_values_filled_in_for_not_detected_do_not_mirror_the_normalisation(scale):
    rng = np.random.default_rng(0)
    loading = np.repeat([1.0, 4.0], 6)
    values = np.exp2(rng.normal(10, 0.1, (12, 30))) * loading[:, None]
    values[:, 0] = 5  # never detected
    values[:, 1] = [5] * 9 + [900, 1000, 1100]  # only in some of the second group
    logs = logged(values if scale == "linear" else np.log2(values), scale)
    assert np.ptp(logs[:, 0]) == 0
    assert np.ptp(logs[:9, 1]) == 0
    np.testing.assert_allclose(logs[9:, 1], np.log2([450, 500, 550]), atol=0.1)
    assert abs(logs[6:, 2:].mean() - logs[:6, 2:].mean()) < 0.05
