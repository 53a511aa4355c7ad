"""Transcription factors and miRNAs as causes: against scikit-learn and planted answers."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import LinearRegression, Ridge
from source_files import CODING, HGNC, MIRBASE, tsv
from writing import EDGE_HEADER, graph_file

from moda_graph.pipeline.snapshot import snapshot_of
from moda_graph.pipeline.upstream import factors, mirnas
from moda_graph.pipeline.upstream.mirnas import proven_targets
from moda_graph.pipeline.upstream.signatures import Signatures
from moda_models.upstream.changes import Changes
from moda_models.upstream.factors import score_factors, unmixing_of
from moda_models.upstream.mirnas import score_mirnas
from moda_models.upstream.regulons import Genes

GENES, REGULATORS = 2000, 30
OWN = np.arange(REGULATORS)
NO_ATLAS = Genes(*np.zeros((2, GENES, 0), np.float32))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def regulons(rng):
    """Forty targets each, a quarter of them repressed. The factors regulate each other, and 1 shares 28 with 0."""
    weights = np.zeros((REGULATORS, GENES))
    for row in weights:
        row[rng.choice(np.arange(REGULATORS, GENES), 40, replace=False)] = rng.choice([1, 1, 1, -1], 40)
    shared = np.flatnonzero(weights[0])[:28]
    weights[1, np.flatnonzero(weights[1])[:28]] = 0
    weights[1, shared] = weights[0, shared]
    weights[OWN, OWN - 1] = 1
    return weights


@pytest.fixture
def atlas(rng):
    return Genes(rng.normal(size=(GENES, 2)).astype("f"), np.linalg.qr(rng.normal(size=(GENES, 8))).Q.astype("f"))


def of_factors(regulons, values, genes=NO_ATLAS):
    targets = csr_array(regulons, dtype="f")
    return score_factors(targets, unmixing_of(targets).astype("f"), OWN, genes, values.reshape(GENES, -1))


def of_mirnas(regulons, values, genes=NO_ATLAS, proven=0):
    targets = csr_array(-np.abs(regulons), dtype="f")
    return score_mirnas(targets, np.zeros(REGULATORS, int) + proven, genes, values.reshape(GENES, -1))


either = pytest.mark.parametrize("score", [of_factors, of_mirnas])


def test_a_factors_activity_is_its_ridge_coefficient_over_its_standard_error(regulons, rng):
    signs = np.sign(regulons[0] + rng.normal(size=GENES))  # two values, which no tempering changes
    signs[rng.random(GENES) < 0.2] = 0
    design = (regulons / np.linalg.norm(regulons, axis=1, keepdims=True)).T
    weights = Ridge(alpha=0.5, fit_intercept=False).fit(design, np.eye(GENES)).coef_.T
    weights[OWN, OWN] = 0
    values = (signs - signs[REGULATORS:].mean()) / signs[REGULATORS:].std()
    expected = weights @ values / np.linalg.norm(weights, axis=1)
    assert of_factors(regulons, signs).activity[:, 0] == pytest.approx(expected, abs=0.01)


def test_a_mirnas_activity_is_the_fall_of_its_targets_beyond_the_atlas(regulons, atlas, rng):
    values = rng.normal(size=GENES) + 40 * atlas.axes[:, 0] - np.abs(regulons[3])
    centred = values - values.mean()
    tempered = np.tanh(centred / (2 * np.abs(centred).mean()))
    terms = np.hstack(atlas)
    rest = tempered - LinearRegression().fit(terms, tempered).predict(terms)
    expected = [-rest[row != 0].mean() / rest.std() * np.sqrt(np.count_nonzero(row)) for row in regulons]
    activity = of_mirnas(regulons, values, atlas).activity[:, 0]
    assert activity == pytest.approx(expected, abs=0.05)
    assert activity.argmax() == 3


def test_a_trend_is_fitted_to_each_signatures_own_genes(rng):
    traits = rng.normal(size=(GENES, 3)).astype("f")
    values = traits @ rng.normal(size=(3, 2)) + rng.normal(size=(GENES, 2))
    values[traits[:, 0] > 0, 1] = np.nan
    changes = Changes.of(values, np.ones(GENES, bool), 5)
    for column, trend in enumerate(changes.trend(changes.values, traits).T):
        rows = ~np.isnan(values[:, column])
        fit = Ridge(alpha=20).fit(traits[rows], changes.values[rows, column])
        assert trend == pytest.approx(fit.predict(traits), abs=1e-4)


@pytest.mark.parametrize("direction", [1, -1])
def test_a_factor_that_only_shares_targets_gets_little_credit(regulons, rng, direction):
    values = direction * 2 * regulons[0] + rng.normal(size=GENES)
    alone = regulons @ values / np.linalg.norm(regulons, axis=1)
    activity, evidence = of_factors(regulons, values)
    assert alone[1] / alone[0] > 0.6
    assert evidence.argmax() == 0
    assert direction * activity[0, 0] > 6
    assert activity[1, 0] / activity[0, 0] < 0.45


def test_targets_that_move_either_way_are_evidence_too(regulons, rng):
    values = rng.normal(size=GENES)
    targets = np.flatnonzero(regulons[5])
    values[targets] = regulons[5, targets] * np.resize([3, -3], len(targets))
    activity, evidence = of_factors(regulons, values)
    assert evidence.argmax() == 5
    assert abs(activity[5, 0]) < 1


def test_the_atlas_favours_a_factor_that_is_expressed_with_the_changed_genes(regulons, rng):
    axis = ((np.arange(GENES) == 7) | (~regulons.any(axis=0) & (rng.random(GENES) < 0.2))).astype("f")
    values, genes = 3 * axis + rng.normal(size=GENES), NO_ATLAS._replace(axes=axis[:, None])
    for with_atlas, without in zip(of_factors(regulons, values, genes), of_factors(regulons, values), strict=True):
        assert np.flatnonzero(with_atlas - without > 0.5).tolist() == [7]


def test_of_two_mirnas_with_the_same_targets_the_better_proven_leads(regulons, rng):
    regulons[1] = regulons[0]
    activity, evidence = of_mirnas(regulons, rng.normal(size=GENES) - np.abs(regulons[0]), proven=OWN == 1)
    assert activity[0] == activity[1]
    assert np.argsort(-evidence[:, 0])[:2].tolist() == [1, 0]


@pytest.mark.parametrize("own", [0, 1e-3, -1e9, np.nan])
def test_a_factors_own_value_takes_no_part(regulons, atlas, rng, own):
    dense = 2 * regulons[0] + 40 * atlas.axes[:, 0] + rng.normal(size=GENES)
    values = np.column_stack([dense, np.where(np.abs(dense) > 2, np.sign(dense), np.nan)])
    values[0] = 1
    before = of_factors(regulons, values, atlas)
    values[0] = own
    for first, second in zip(before, of_factors(regulons, values, atlas), strict=True):
        # A gap changes only the order in which the same numbers are added.
        assert first[0] == pytest.approx(second[0], rel=0, abs=1e-5 if np.isnan(own) else 0)
        assert abs(first[1, 0] - second[1, 0]) > 1e-3  # it is a target of this one


@either
@pytest.mark.parametrize("scale", [1e-40, 7, 1e40])
def test_neither_the_scale_nor_the_other_signatures_matter(score, regulons, atlas, rng, scale):
    values = np.where(rng.random((GENES, 3)) < 0.3, np.nan, rng.normal(size=(GENES, 3)))
    together, alone = score(regulons, values, atlas), score(regulons, scale * values[:, 1], atlas)
    assert alone.evidence[:, 0] == pytest.approx(together.evidence[:, 1], abs=1e-4)


@either
@pytest.mark.parametrize("form", [np.sign, np.positive])
def test_the_genes_that_a_list_leaves_out_count_as_unchanged(score, form, regulons, rng):
    values = 2 * np.abs(regulons[4]) + rng.normal(size=GENES)
    listed = np.column_stack([np.where(np.abs(values) > 1.5, form(values), rest) for rest in (0, np.nan)])
    evidence = score(regulons, listed).evidence
    is_judged = (regulons[:, np.abs(values) > 1.5] != 0).sum(axis=1) >= 3
    assert np.nanargmax(evidence, axis=0).tolist() == [4, 4]
    assert evidence[:, 1] == pytest.approx(np.where(is_judged, evidence[:, 0], np.nan), abs=1e-4, nan_ok=True)


@either
def test_noise_gives_standard_normal_activities(score, regulons, atlas, rng):
    values = np.where(rng.random((GENES, 600)) < 0.5, np.nan, 5 + rng.normal(size=(GENES, 600)) * 9)
    activity = score(regulons, values, atlas).activity
    assert (activity.mean(), activity.std()) == pytest.approx((0, 1), abs=0.04)


@either
def test_a_panel_judges_only_those_with_three_targets_in_it(score, regulons, atlas, rng):
    values = np.tile([np.nan, np.nan, 0], (GENES, 1))
    panel = np.append(np.flatnonzero(regulons[8])[-3:], np.flatnonzero(regulons[9])[-2:])
    values[panel, 0] = rng.normal(size=5)
    for scores in score(regulons, values, atlas):
        assert np.argwhere(np.isfinite(scores)).tolist() == [[8, 0]]


def test_a_small_graph_without_an_atlas_gives_its_regulators(empty, tmp_path, rng):
    """G0 represses every fourth of its targets, itself among them. Of miR-21-5p's targets, six have strong evidence."""
    symbols = [*(f"G{number}" for number in range(99)), "MIR21HG"]
    genes = [(f"HGNC:{n + 1}", each, each, CODING, "Approved", *[""] * 7) for n, each in enumerate(symbols)]
    rows = [("G0", f"G{n}", "gene", "gene", "regulates", 1, 1 if n % 4 else -1) for n in range(21)]
    rows += [("G1", f"G{n}", "gene", "gene", "regulates", 1, "") for n in (0, *range(30, 49))]
    rows += [("G2", f"G{n}", "gene", "gene", "regulates", 1, 1) for n in (60, 61)]
    for arm, first in (("5p", 74), ("3p", 50)):
        rows += [(f"hsa-miR-21-{arm}", f"G{n}", "mirna", "gene", "targets", 1 if n > 87 else 0.5, "") for n in range(first, first + 20)]  # fmt: skip
    hgnc, edges = HGNC.splitlines(keepends=True)[0] + tsv(*genes), tsv((*EDGE_HEADER, "confidence", "sign"), *rows)
    empty.build(graph_file(tmp_path, {"hgnc/genes.txt": hgnc, "mirbase/gff": MIRBASE, "edges/list": edges}))
    changes = pd.Series(rng.normal(size=100), symbols)
    changes.iloc[1:21] -= np.resize([3, 3, 3, -3], 20)
    changes.iloc[74:94] -= 3
    table = pd.DataFrame({"plain": changes, "own": changes.mask(changes.index.isin(["G0"]), 50)})
    table["host"] = changes.mask(changes.index == "MIR21HG", 50)

    causes = empty.upstream(table).set_index(["signature", "role", "rank"]).sort_index()
    assert causes.loc["plain", "symbol"].tolist() == ["G0", "G1", "hsa-miR-21-5p", "hsa-miR-21-3p"]
    assert causes.loc["plain"].xs(1, level="rank")["direction"].tolist() == ["down", "up"]
    for signature, role in (("own", "factor"), ("host", "mirna")):
        assert causes["activity"][signature, role, 1] == pytest.approx(causes["activity"]["plain", role, 1], abs=1e-5)
    snapshot = snapshot_of(empty.store)
    assert proven_targets(snapshot)[snapshot.rows_of(["mirbase:MIMAT0000076", "mirbase:MIMAT0004494"])].tolist() == [
        6,
        0,
    ]


@pytest.mark.parametrize("role", [factors, mirnas])
def test_a_graph_without_regulons_has_no_causes(role, empty, tmp_path):
    empty.build(graph_file(tmp_path, {}))
    snapshot = snapshot_of(empty.store)
    factors.prepare(snapshot)
    judged = role.judge(snapshot, Signatures("gene", ["a"], ["AAA"], snapshot.rows_of(["hgnc:1"]), np.ones((1, 1))))
    assert judged.evidence.shape == (0, 1)
    assert not proven_targets(snapshot).any()
