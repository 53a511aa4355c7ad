"""What varies together within groups, against SciPy and planted answers."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from moda_models.sets.covariation import SharedSamples, covariation, shuffled_patients


def noise(rng, samples, molecules, *, paired=False):
    patients = np.arange(samples) // 2 if paired else np.arange(samples)
    genes, metabolites = rng.normal(size=(2, samples, molecules))
    return SharedSamples(genes, metabolites, patients, np.arange(samples) % 2 == 1, np.empty((samples, 0)))


def column_by_column(shared, shuffles=300):
    columns = np.arange(shared.genes.shape[1])
    return covariation(shared, columns, columns, shuffles, np.random.default_rng(0))


def test_it_is_spearmans_correlation_of_what_the_groups_leave():
    shared = noise(np.random.default_rng(0), 80, 30)
    shared.metabolites[:] += shared.genes * np.linspace(-0.5, 0.5, 30) + 5 * shared.is_case[:, None]
    shared.genes[:] += 5 * shared.is_case[:, None]
    x, y = (pd.DataFrame(each).groupby(shared.is_case).transform(lambda own: own - own.mean()) for each in shared[:2])
    expected = np.array([stats.spearmanr(x[column], y[column]) for column in x])
    found = column_by_column(shared, 2000)
    np.testing.assert_allclose(found.correlation, expected[:, 0], atol=0.005)
    np.testing.assert_allclose(found.p_value, expected[:, 1], atol=0.04)


def test_pooling_reaches_p_values_that_one_pairs_shuffles_cannot():
    shared = noise(np.random.default_rng(1), 40, 200, paired=True)
    shared.metabolites[:, 0] -= 3 * shared.genes[:, 0]
    found = column_by_column(shared, 100)
    assert found.correlation[0] < -0.7 and found.p_value[0] < 1e-4
    assert np.flatnonzero(stats.false_discovery_control(found.p_value) < 0.05).tolist() == [0]


def test_shuffles_move_whole_patients_among_those_with_the_same_groups():
    patients, is_case = np.array([3, 3, 5, 5, 9, 9, 1, 2, 7]), np.array([0, 1, 1, 0, 0, 1, 1, 1, 0], bool)
    orders = shuffled_patients(patients, is_case, 200, np.random.default_rng(0))
    assert orders[0].tolist() == list(range(9)) and (np.sort(orders) == orders[0]).all()
    assert (is_case[orders] == is_case).all() and (patients[orders[:, 0:6:2]] == patients[orders[:, 1:6:2]]).all()
    assert len(np.unique(orders, axis=0)) == 3 * 2 * 2


@pytest.mark.parametrize("trap", ["patients", "batches", "loading", "make-up", "outliers", "gaps"])
def test_unrelated_molecules_do_not_seem_related(trap):
    rng = np.random.default_rng(2)
    shared = noise(rng, 40, 600, paired=trap == "patients")
    factor, batches = rng.normal(size=(40, 1)), np.eye(10)[np.arange(40) // 4]
    for values in shared[:2]:
        if trap == "patients":
            values += 3 * rng.normal(size=(20, 600)).repeat(2, axis=0)
        elif trap == "batches":
            values += 3 * batches @ rng.normal(size=(10, 600))
            shared = shared._replace(covariates=batches[:, 1:])
        elif trap == "gaps":
            values += 4 * shared.is_case[:, None]
            values[:14:2] = np.nan
        elif trap == "outliers":
            values[0] += 20 * rng.normal(size=600)
        else:
            values += 2 * factor * (1 if trap == "loading" else rng.normal(size=600))
    assert 0.02 < (column_by_column(shared).p_value < 0.05).mean() < 0.075


def test_a_pair_needs_enough_patients_and_values_that_vary():
    shared = noise(np.random.default_rng(3), 20, 4, paired=True)
    shared.genes[:6, 0] = shared.genes[:3, 1] = np.nan
    shared.metabolites[:12, 2] = -3
    found = column_by_column(shared)
    assert np.isnan(found.p_value).tolist() == [True, False, True, False]
    assert found.patients[[1, 3]].tolist() == [9, 10]
