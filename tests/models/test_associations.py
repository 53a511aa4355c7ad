from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import eye_array
from scipy.special import stdtr

from moda_models.importance.associations import Survival, Trait
from moda_models.importance.design import Design
from moda_models.importance.scoring import score_features
from moda_models.importance.settings import ImportanceSettings

FOLDER = Path(__file__).parent / "associations"
ANSWERS = pd.read_csv(FOLDER / "answers.csv")


def scored(values, outcome, counts=False):
    design = Design(values, outcome)
    return score_features(
        design, ImportanceSettings(), least_fold_change=1, counts=counts, random_seed=0, learners=False
    )


@pytest.mark.parametrize("name", ANSWERS["design"].unique())
def test_statistics_equal_those_of_limma_and_coxph(name):
    table = pd.read_csv(FOLDER / "values.csv")
    values, patients = table.iloc[:, 5:].to_numpy(copy=True), np.arange(len(table))
    if "gaps" in name:
        values[tuple(pd.read_csv(FOLDER / "gaps.csv").to_numpy().T)] = np.nan
    covariates = np.column_stack([table["age"], table["site"] == 1, table["site"] == 2])[
        :, : 3 * ("covariates" in name)
    ]
    if name.startswith("trait"):
        outcome = Trait(table["bmi"].to_numpy(), patients, covariates)
    else:
        outcome = Survival(table["months"].to_numpy(float), patients, covariates, table["died"].to_numpy(bool))
    expected = ANSWERS[ANSWERS["design"] == name].drop(columns="design")
    found = scored(values, outcome, counts="trend" in name)
    np.testing.assert_allclose(found[expected.columns], expected, rtol=1e-6)


def test_sizes_do_not_depend_on_a_traits_unit():
    rng = np.random.default_rng(0)
    metres, values = rng.normal(1.7, 0.1, 30), rng.normal(size=(30, 5))
    first, second = (scored(values, Trait(each, np.arange(30), np.empty((30, 0)))) for each in (metres, metres * 1e8))
    np.testing.assert_allclose(first["effect_size"], np.corrcoef(metres, values.T)[0, 1:])
    pd.testing.assert_frame_equal(first.drop(columns="coefficient"), second.drop(columns="coefficient"))


def test_a_feature_that_orders_the_deaths_perfectly_rises_with_them():
    time = np.arange(1.0, 21)
    found = scored(np.column_stack([-time, time % 3]), Survival(time, np.arange(20), np.empty((20, 0)), time > 0))
    assert np.isfinite(found[["coefficient", "t", "p_value"]]).all(axis=None)
    assert found["coefficient"][0] > 5


@pytest.mark.parametrize("kind", ["trait", "survival"])
def test_skewed_sums_seldom_agree_with_a_skewed_outcome_by_chance(kind):
    rng, patients, nothing = np.random.default_rng(1), np.arange(40), np.empty((40, 0))
    amounts, values = rng.lognormal(size=40), rng.lognormal(size=(40, 20_000))
    outcome = (
        Trait(amounts, patients, nothing) if kind == "trait" else Survival(amounts, patients, nothing, patients >= 0)
    )
    model = outcome.model(values)
    p_values = 2 * stdtr(model.freedom, -np.abs(model.test_sums(eye_array(20_000, format="csr")).t))
    assert (p_values < 0.001).sum() < 35  # 20 are expected, and without ranks there are over 80
    assert (p_values < 0.05).mean() > 0.02
