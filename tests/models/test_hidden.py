import numpy as np
import pytest
from scipy import sparse
from scipy.stats import foldnorm, norm, spearmanr
from sklearn.linear_model import Ridge as PlainRidge

from moda_models.hidden.atlas import Placed, combine
from moda_models.hidden.blocks import Block, profile
from moda_models.hidden.folds import Folds
from moda_models.hidden.forecast import Observed, forecast
from moda_models.hidden.regression import regress
from moda_models.hidden.ridge import Ridge

RNG = np.random.default_rng(0)
SIZE = 1500
DENSE = RNG.normal(0, 0.2, (SIZE, 8)).astype(np.float32)
TRAITS = profile(sparse.csr_array(RNG.random((SIZE, 300)) < 0.01, dtype=np.float32))
BLOCKS = [Block("sets", "pathway", TRAITS), Block("axes", "atlas", DENSE)]
VALUES = 3 + 4 * DENSE[:, 0] + TRAITS @ RNG.normal(size=300) + RNG.normal(0, 0.5, SIZE)


def test_the_ridge_is_scikit_learns_for_each_set_of_visible_molecules():
    measured, visible = np.arange(200, SIZE), np.random.default_rng(1).random((SIZE - 200, 3)) < 0.7
    ridge = Ridge(BLOCKS, measured)
    means, weights = ridge.fit(VALUES[measured, None], visible)
    found = means + sum(block.features[:200] @ own for block, own in zip(ridge.blocks, weights, strict=True))
    features = np.hstack([DENSE, TRAITS.toarray()])
    for fit, rows in enumerate(measured[each] for each in visible.T):
        plain = PlainRidge(1, fit_intercept=False).fit(features[rows], VALUES[rows] - VALUES[rows].mean())
        np.testing.assert_allclose(found[:, fit], plain.predict(features[:200]) + VALUES[rows].mean(), atol=0.01)
    shares = ridge.shares(7, visible[:, :1])
    assert means[0] + shares @ (VALUES[measured] - means[0]) == pytest.approx(found[7, 0], abs=0.01)


def test_a_rare_trait_counts_more_and_one_that_nobody_shares_not_at_all():
    traits = np.zeros((50, 3), np.float32)
    traits[:, 0], traits[:2, 1], traits[0, 2] = 1, 1, 1
    common, rare, unshared = profile(sparse.csr_array(traits)).toarray()[0]
    assert rare > 3 * common > unshared == 0


@pytest.mark.parametrize("measured", [300, 1200])
def test_a_judges_own_value_does_not_reach_its_prediction(measured):
    folds, values = Folds.deal(measured, 0), VALUES[:measured]

    def predicted(changed):
        own = np.where(changed, -3 * values, values)
        regression = regress(BLOCKS, np.arange(SIZE), own, own, folds)[0]
        return np.column_stack([regression.prediction, regression.size, regression.log_error])

    first, before = folds.numbers == 0, predicted(False)
    after = predicted(first)
    np.testing.assert_array_equal(after[:measured][first], before[:measured][first])
    # What the graph network learns from must not hold its judges' values either.
    assert np.array_equal(after[:measured], before[:measured]) == folds.is_for_network == (measured > 1000)
    assert not np.allclose(after[measured:], before[measured:])
    assert spearmanr(before[measured:, 0], VALUES[measured:]).statistic > 0.6


def test_molecules_that_vary_together_in_any_table_are_near_in_the_atlas():
    rng, groups = np.random.default_rng(0), np.arange(400) % 20

    def table(rows):
        vectors = rng.normal(size=(20, 30))[groups[rows]] + rng.normal(0, 0.5, (len(rows), 30))
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        return Placed(rows, *rng.random((2, len(rows)), np.float32) + 1, vectors.astype(np.float32))

    atlas = combine([table(np.arange(300)), table(np.arange(100, 390))], 400)
    assert atlas.holds.tolist() == [True] * 390 + [False] * 10
    assert not (atlas.axes[390:].any() or atlas.levels[390:].any() or atlas.neighbours[390:].nnz)
    molecules, neighbours = atlas.neighbours.nonzero()
    assert np.mean(groups[molecules] == groups[neighbours]) > 0.95


def test_intervals_and_probabilities_hold_for_other_molecules_though_the_model_is_overconfident():
    rng, size = np.random.default_rng(0), 40_000
    mean, scale, error = rng.normal(size=size), rng.uniform(0.5, 2, size), rng.uniform(0.1, 1, size)
    truth, judges = mean + scale * rng.normal(size=size), np.arange(size) < 10_000
    found = forecast(2 * mean, scale / 3, error, Observed(judges, truth[judges], (truth * error)[judges]))
    is_covered = (found.low < truth * error) & (truth * error < found.high)
    for rows in (~judges & (scale < 0.8), ~judges & (scale > 1.7)):
        assert is_covered[rows].mean() == pytest.approx(0.9, abs=0.015)
    np.testing.assert_allclose(found.value, mean, rtol=0.05, atol=0.03)
    np.testing.assert_allclose(found.direction_probability, norm.cdf(np.abs(mean) / scale), atol=0.02)
    np.testing.assert_allclose(found.size, foldnorm.mean(np.abs(mean) / scale, scale=scale), rtol=0.04)


def test_where_nothing_can_be_predicted_little_is():
    mean, truth = np.random.default_rng(0).normal(size=(2, 2000))
    found = forecast(mean, np.ones(2000), np.ones(2000), Observed(np.ones(2000, bool), truth, truth))
    assert found.direction_probability.max() < 0.65 and np.all((found.low < 0) & (found.high > 0))
