import numpy as np
from scipy import stats
from scipy.sparse import csr_array

from moda_models.communities.enrichment import enrich


def test_one_kind_gives_fishers_exact_test_among_the_annotated():
    membership = np.random.default_rng(0).random((300, 12)) < 0.08
    membership[:12, 0] = True
    table = enrich(np.arange(20), csr_array(membership * 1.0), np.zeros(300, int))
    annotated = membership.any(axis=1)
    chosen = np.arange(300)[annotated] < 20
    expected = [
        stats.fisher_exact(stats.contingency.crosstab(chosen, column).count, "greater").pvalue
        for column in membership[annotated].T
    ]
    np.testing.assert_allclose(table["p_value"], expected, rtol=1e-8)
    np.testing.assert_allclose(table["q_value"], stats.false_discovery_control(expected), rtol=1e-8)


def test_metabolites_are_not_enriched_for_being_metabolites():
    kinds = (np.arange(1000) < 50).astype(int)
    membership = csr_array(np.column_stack([(kinds == 1) | (np.arange(1000) % 2 == 0), np.ones(1000)]) * 1.0)
    members = np.r_[0:20, 100, 102, 104]
    assert enrich(members, membership, kinds * 0)["p_value"][0] < 1e-6
    np.testing.assert_allclose(enrich(members, membership, kinds)["p_value"][0], stats.hypergeom.pmf(3, 950, 475, 3))
