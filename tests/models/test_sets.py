"""The two tests, the grades, repeats and names of sets of molecules."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.sparse import csr_array, eye_array

from moda_models.importance.two_groups import TwoGroups
from moda_models.sets import significance, verdicts
from moda_models.sets.evidence import Evidence, Rotations, Samples
from moda_models.sets.membership import as_matrix
from moda_models.sets.naming import best_terms, everyday_phrases, shared_words
from moda_models.sets.repeats import jaccard, representatives

LIMMA = Path(__file__).parent / "limma"
MODULES = as_matrix(list(np.arange(100).reshape(10, 10)), 100)


def set_tests(sets, omics):
    return significance.set_tests(sets, omics, Rotations(200))


def evidence(values, outcome, family="gene", votes=None):
    model = outcome.model(values)
    t = model.statistics(np.ones(values.shape[1], bool), moderated=True, abundance=None).t
    votes = eye_array(values.shape[1], format="csr") if votes is None else votes
    return Evidence(family, votes, t, samples=Samples(model, outcome.units, votes))


def grades(sets, *omics, families=None):
    families = np.full(sets.shape[0], "gene", object) if families is None else np.array(families, object)
    tests = verdicts.with_q_values(verdicts.tests_in({"a vs b": omics}, sets, families, Rotations()).assign(moved=2))
    return verdicts.graded(tests, 0.05).set_index("set").sort_index()


def unpaired(each):
    return TwoGroups(np.arange(2 * each) < each, np.arange(2 * each), np.empty((2 * each, 0)))


@pytest.mark.parametrize("design", ["unpaired", "covariates", "paired", "paired with covariates"])
def test_the_tests_equal_limmas_fry_and_camera(design):
    table, answers = pd.read_csv(LIMMA / "values.csv"), pd.read_csv(LIMMA / "sets.csv").query("design == @design")
    patients = table["patient"].to_numpy() if design.startswith("paired") else np.arange(len(table))
    covariates = table[["dose", "batch"] if "covariates" in design else []].to_numpy(float)
    omic = evidence(table.iloc[:, 4:].to_numpy(), TwoGroups(table["case"].to_numpy(bool), patients, covariates))
    sets = as_matrix([np.array(each.split(), int) - 1 for each in answers["members"]], 80)

    tests = set_tests(sets, [omic])
    np.testing.assert_allclose(tests["p_differential"], answers["fry"], rtol=1e-6)
    assert (tests["sign"] > 0).tolist() == (answers["direction"] == "Up").tolist()
    agrees = answers["direction"] == answers["camera_direction"]
    np.testing.assert_allclose(tests["p_stands_out"], answers["camera"].where(agrees, 1), rtol=1e-6)
    without_samples = set_tests(sets, [Evidence("gene", omic.votes, omic.statistics)])
    np.testing.assert_allclose(without_samples["p_stands_out"], answers["camera_correlated"], rtol=1e-6)


@pytest.mark.parametrize("shared", [15, 6, 0], ids=["paired", "partly paired", "unpaired"])
@pytest.mark.parametrize("batches", [0, 1])
def test_co_expression_alone_is_not_graded(shared, batches):
    rng, patients, is_case = np.random.default_rng(0), np.r_[0:15, 15 - shared : 30 - shared], np.arange(30) < 15

    def p_values(effect):
        batch = (rng.random((30, batches)) < 0.3 + 0.4 * is_case[:, None]).astype(float)
        modules = rng.normal(size=(30, 10)) + rng.normal(size=(30, 10))[patients] + 3 * batch.sum(axis=1, keepdims=True)
        values = modules.repeat(10, axis=1) + rng.normal(0, 0.3, (30, 100))
        values[is_case, :10] += effect
        return set_tests(MODULES, [evidence(values, TwoGroups(is_case, patients, batch))])["p_differential"]

    assert np.mean([p_values(0) <= 0.05 for _ in range(100)]) == pytest.approx(0.05, abs=0.02)
    assert p_values(5)[0] < 1e-4


def test_three_against_three_finds_a_set_of_which_no_member_is_significant():
    rng, outcome = np.random.default_rng(1), unpaired(3)
    values = rng.normal(size=(6, 1000))
    values[:3, :100] += 1.3
    p_values = outcome.model(values).statistics(np.ones(1000, bool), moderated=True, abundance=None).p_value
    assert stats.false_discovery_control(p_values).min() > 0.05
    found = grades(as_matrix(list(np.arange(1000).reshape(10, 100)), 1000), evidence(values, outcome))
    assert found["grade"].tolist() == ["finding"] + ["none"] * 9
    assert found["direction"][0] == "up"


def test_rotations_hold_the_error_of_a_whole_small_study_with_correlated_sets():
    rng, outcome = np.random.default_rng(0), unpaired(3)

    def least_p():
        values = rng.normal(size=(6, 1)) + rng.normal(size=(6, 10)).repeat(10, axis=1) + rng.normal(size=(6, 100))
        return set_tests(MODULES, [evidence(values, outcome)])["p_family_wise"].min()

    assert stats.kstest([least_p() for _ in range(200)], "uniform").pvalue > 0.01


def test_where_everything_falls_a_set_changed_and_does_not_stand_out():
    values = np.random.default_rng(0).normal(size=(20, 100))
    values[:10] -= 2
    values[:10, :10] -= 3
    found = grades(as_matrix([np.arange(10), np.arange(10, 20), np.arange(2)], 100), evidence(values, unpaired(10)))
    assert found["grade"].tolist() == ["finding", "changed", "untested"]
    assert found["direction"].tolist() == ["down", "down", None]


def test_a_second_omic_that_only_repeats_the_first_adds_no_certainty():
    values = np.random.default_rng(0).normal(size=(20, 100))
    omic = evidence(values, unpaired(10))
    pd.testing.assert_frame_equal(set_tests(MODULES, [omic, omic]), set_tests(MODULES, [omic]))


def test_one_row_that_stands_for_several_molecules_is_one_measurement():
    votes = csr_array(np.vstack([np.eye(50)[[49, 49, 49]] / 3, np.eye(50)[:49]]))
    tests = set_tests(
        as_matrix([np.arange(3), np.array([49, 50, 51])], 52), [Evidence("mirna", votes, np.arange(50.0))]
    )
    assert np.isnan(tests["p_stands_out"][0])
    assert tests["p_stands_out"][1] < 0.01


def test_a_few_metabolites_weigh_as_much_as_many_genes():
    rng, outcome = np.random.default_rng(0), unpaired(10)
    genes, metabolites = rng.normal(size=(20, 100)), rng.normal(size=(20, 20))
    genes[:10, :40] += 0.3
    metabolites[:10, :4] -= 4
    columns = eye_array(120, format="csr")
    omics = (
        evidence(genes, outcome, votes=columns[:, :100]),
        evidence(metabolites, outcome, "metabolite", columns[:, 100:]),
    )
    assert set_tests(as_matrix([np.arange(40), np.r_[0:40, 100:104]], 120), omics)["sign"].tolist() == [1, -1]


def test_each_family_has_its_own_share_of_the_error_budget():
    p_values = np.r_[np.random.default_rng(0).random(1000), 0.001, 0.5]
    tests = pd.DataFrame(
        {"p_differential": p_values, "p_stands_out": p_values, "moved": 2, "p_family_wise": np.nan, "contrast": "a"}
    )
    rates = verdicts.with_q_values(tests.assign(family=["gene"] * 1000 + ["metabolite"] * 2))["q_differential"]
    np.testing.assert_allclose(rates[:1000], np.minimum(2 * stats.false_discovery_control(p_values[:1000]), 1))
    np.testing.assert_allclose(rates[1000:], [0.004, 1])


def test_one_members_change_is_not_a_sets():
    tests = pd.DataFrame(
        {
            "p_differential": 1e-9,
            "p_stands_out": 1e-9,
            "family": "gene",
            "moved": [1, 2],
            "p_family_wise": np.nan,
            "contrast": "a",
        }
    )
    assert (verdicts.with_q_values(tests)["q_differential"] < 0.05).tolist() == [False, True]


def test_repeats_are_found_as_a_plain_loop_finds_them():
    rng = np.random.default_rng(0)
    sets = [np.unique(rng.integers(12, size=9) + rng.integers(300)) for _ in range(1200)]
    expected, kept = [], []
    for row, members in enumerate(map(set, sets)):
        alike = (first for first, other in kept if len(members & other) >= 0.5 * len(members | other))
        expected.append(next(alike, row))
        if expected[-1] == row:
            kept.append((row, members))
    assert 100 < len(kept) < 1100
    assert representatives(as_matrix(sets, 312), jaccard, 0.5).tolist() == expected


def test_a_name_goes_to_the_term_that_fits_and_not_to_a_broad_one():
    terms = as_matrix([np.arange(400), np.r_[0:8, 500:503], np.r_[0:9]], 1000)
    communities, measured = as_matrix([np.arange(10), np.arange(600, 610)], 1000), np.ones(1000, bool)
    assert best_terms(communities, terms, measured, np.ones(3)).term.tolist() == [2, -1]
    assert best_terms(communities, terms, measured, np.array([1, 1, 0])).term.tolist() == [1, -1]


def test_members_names_give_a_name_unless_all_names_share_those_words():
    channels = [f"sodium channel epithelial 1 subunit {each}" for each in "abc"] + ["sodium channel 7", "other"]
    assert shared_words(channels, set()) == ("sodium channel", 0.8)
    assert shared_words(channels, everyday_phrases(channels)) == ("", 0)
    assert shared_words(["binding protein 1", "binding protein 2", "binding protein 3"], set()) == ("", 0)


def test_a_member_with_a_negative_weight_counts_as_if_its_values_were_turned_over():
    values, signs = np.random.default_rng(0).normal(size=(20, 200)), np.where(np.arange(200) % 2, 1, -1)
    values[10:, :12] += signs[:12]
    members = as_matrix([np.arange(12), np.arange(50, 70)], 200)
    signed = set_tests(csr_array(members * signs), [evidence(values, unpaired(10))])
    turned = set_tests(members, [evidence(values * signs, unpaired(10))])
    np.testing.assert_allclose(signed["p_differential"], turned["p_differential"], rtol=1e-6)
    assert signed["p_stands_out"][0] < 1e-4 and signed["p_stands_out"][1] > 0.05


def test_many_signatures_with_gaps_stand_out_as_a_regression_on_each_says():
    rng = np.random.default_rng(0)
    weights, values = rng.choice([-1.0, 0, 0, 0, 1], (3, 150)), rng.normal(size=(150, 4))
    values[rng.random(values.shape) < 0.3] = np.nan
    found = significance.stands_out(csr_array(weights), values)[0]
    for row, column in np.ndindex(found.shape):
        known = ~np.isnan(values[:, column])
        scores = stats.norm.ppf((stats.rankdata(values[known, column]) - 0.5) / known.sum())
        assert 2 * stats.norm.sf(abs(found[row, column])) == pytest.approx(
            stats.linregress(weights[row, known], scores).pvalue
        )
