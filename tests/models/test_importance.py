import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.cross_decomposition import PLSRegression

from moda_models.importance.comparison import Comparison
from moda_models.importance.learners import vip_importance
from moda_models.importance.scaling import to_log_scale
from moda_models.importance.scoring import score_features
from moda_models.importance.seeds import choose_seeds
from moda_models.importance.settings import ImportanceSettings
from moda_models.ranks import false_discovery_rates


@pytest.fixture
def groups():
    rng = np.random.default_rng(1)
    case, reference = rng.normal(8, 1, (2, 20, 60))
    case[:, :3] += [3, -3, 2.5]
    case[rng.random(case.shape) < 0.1] = np.nan
    return case, reference


@pytest.mark.parametrize("paired", [True, False])
def test_t_and_p_equal_scipys(groups, paired):
    _, t, p = Comparison(*groups, paired).test()
    expected = (
        stats.ttest_rel(*groups, nan_policy="omit")
        if paired
        else stats.ttest_ind(*groups, equal_var=False, nan_policy="omit")
    )
    np.testing.assert_allclose([t, p], [expected.statistic, expected.pvalue], rtol=1e-9)


def test_a_shuffled_labelling_equals_a_test_of_the_shuffled_samples(groups):
    comparison = Comparison(groups[0][:12], groups[1], paired=False)
    labels = comparison.shuffled_labels(np.random.default_rng(0).random((1, 32)))
    values = np.vstack([comparison.case, comparison.reference])
    expected = stats.ttest_ind(values[labels[0]], values[~labels[0]], equal_var=False, nan_policy="omit")
    assert labels.sum() == 12
    np.testing.assert_allclose(comparison.difference(labels).t[0], expected.statistic)


def test_fdr_equals_scipys_and_ignores_untested_features():
    p = np.random.default_rng(0).random(50) ** 3
    np.testing.assert_allclose(false_discovery_rates(np.append(p, np.nan)), [*stats.false_discovery_control(p), np.nan])


def test_vip_equals_the_textbook_formula_on_scikit_learns_pls():
    features = stats.zscore(np.random.default_rng(0).normal(size=(30, 12)))
    is_case = np.arange(30) < 14
    pls = PLSRegression(2, scale=False).fit(features, is_case.astype(float))
    explained = (pls.x_scores_**2).sum(axis=0) * pls.y_loadings_[0] ** 2
    np.testing.assert_allclose(
        vip_importance(features, is_case), np.sqrt(12 * pls.x_weights_**2 @ explained / explained.sum())
    )


@pytest.mark.parametrize("least_fold_change", [1, None])
def test_changed_features_lead_and_constant_ones_are_left_out(groups, least_fold_change):
    groups[0][:, 5] = groups[1][:, 5] = 0.1
    table = score_features(
        Comparison(*groups, False), ImportanceSettings(), least_fold_change=least_fold_change, random_seed=0
    )
    assert set(table.nlargest(3, "importance").index) == {0, 1, 2}
    assert table["differential"].iloc[:3].all() and table["differential"].sum() <= 4
    assert table.loc[1, "t"] < 0 and 5 not in table.index


@pytest.mark.parametrize("scale", ["counts", "linear"])
def test_depth_and_one_dominant_feature_do_not_shift_the_others(scale):
    values = np.outer([1, 2, 4, 8], np.linspace(1000, 9000, 21))
    values[0, 0] *= 1000
    assert np.ptp(to_log_scale(values, scale)[:, 1:], axis=0).max() < 1e-9


def test_a_small_omic_gets_its_share_of_seeds():
    genes = pd.DataFrame({"omic": "mrna", "id": [f"g{n:03}" for n in range(300)], "contrasts": 2, "forest": 0.9})
    genes.loc[299, "contrasts"], genes.loc[0, "forest"], genes.loc[1, "contrasts"] = 3, 0.5, 0
    metabolites = pd.DataFrame({"omic": "metabolite", "id": ["m1", "m2"], "contrasts": 1, "forest": 0.8})
    seeds = choose_seeds(pd.concat([genes, metabolites], ignore_index=True), 50)
    assert len(seeds) == 50 and {"m1", "m2", "g299"} <= set(seeds) and not {"g000", "g001"} & set(seeds)
