"""Faults planted in small studies, and the biology that must not be taken for them."""

import json

import numpy as np
import pandas as pd
import pytest
from writing import frames, study_of

from moda_graph import InputError, Study
from moda_graph.pipeline import stages
from moda_graph.pipeline.expression import linear_expression
from moda_graph.pipeline.prepare import prepare
from moda_graph.pipeline.provenance import new_run
from moda_graph.pipeline.study import as_study
from moda_graph.views.methods import Methods
from moda_loaders.settings import validate

SIZES = pytest.mark.parametrize("each", [3, 10])


def logs(each=10, features=60, level=9.0, spread=2.0, noise=0.25):
    """Features x samples: `each` controls, then as many cases."""
    rng = np.random.default_rng(each)
    return rng.normal(level, spread, (features, 1)) + rng.normal(0, noise, (features, 2 * each))


def counts(each=10, features=60, level=10.0, spread=1.0):
    return np.random.default_rng(1).poisson(2 ** logs(each, features, level, spread)).astype(float)


def prepared(values, scale="log2", omic="protein", paired=False, samples=None, **settings):
    each = values.shape[1] // 2
    names = [f"s{n + 1:02}" for n in range(2 * each)]
    table = pd.DataFrame(
        {"sample": names, "group": np.repeat(["control", "disease"], each), "patient": [*range(1, each + 1)] * 2}
    )
    matrix = pd.DataFrame(values, [f"G{n:04}" for n in range(len(values))], names)
    sheet = {"file": table, "contrasts": [["disease", "control"]], "pair": "patient" if paired else None}
    study = Study(name="x", samples=sheet | (samples or {}), omics={omic: {"file": matrix, "scale": scale} | settings})
    return prepare(study, study.samples, None)[1][omic]


def changes(omic):
    design = omic.designs["disease", "control"]
    return design.model.statistics(design.testable(), moderated=False, abundance=None).effect


@SIZES
@pytest.mark.parametrize(("scale", "level"), [("log2", 25), ("log2", 9), ("log10", 7), ("log2", -12)])
@pytest.mark.parametrize("omic", ["protein", "mrna"])
def test_zeros_far_from_the_measured_values_are_missing(each, scale, level, omic):
    values = logs(each, level=level, spread=0.3, noise=0.1)
    values[np.random.default_rng(0).random(values.shape) < np.repeat([0.03, 0.3], each)] = 0
    found = prepared(values, scale, omic)
    assert found.quality.zeros_as_missing == (values == 0).sum()
    assert np.nanmax(np.abs(changes(found))) < 1.5


def test_zeros_can_be_declared_either_way():
    values = logs(level=25)
    values[0, 0] = 0
    assert prepared(values, zeros="measured").values[0, 0] == 0
    assert np.isnan(prepared(values - values.mean() * (values != 0), "log_ratio", zeros="missing").values[0, 0])


@SIZES
def test_the_zeros_of_logged_counts_are_measured(each):
    assert prepared(np.log2(counts(each, 300, 4, 4) + 1), omic="mrna").quality.findings == []


def test_a_few_genes_that_are_on_or_off_keep_their_zeros():
    values = logs()
    values[:2, ::2] = 0
    assert prepared(values, omic="mrna").quality.zeros_as_missing == 0


def test_a_gene_that_is_silent_in_one_group_keeps_its_change():
    values = logs()
    values[0] = np.repeat([0, 9], 10)
    assert changes(prepared(values, omic="mrna"))[0] == pytest.approx(9)


@SIZES
@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize(("scale", "offset"), [("log2", 1.2), ("log2", -0.6), ("log10", 0.4)])
def test_a_loading_offset_is_taken_out_and_a_true_change_stays(each, paired, scale, offset):
    unit = np.log2(10) if scale == "log10" else 1
    values = logs(each, level=20) / unit
    values[:, each:] += offset
    values[0, each:] += 3 / unit
    found = changes(prepared(values, scale, paired=paired))
    assert np.median(found) == pytest.approx(0, abs=0.1)
    assert found[0] == pytest.approx(3, abs=0.6)


def test_a_loading_offset_is_left_in_when_the_study_file_says_so():
    values = logs() + np.repeat([0, 1.2], 10)
    assert np.median(changes(prepared(values, normalise="none"))) == pytest.approx(1.2, abs=0.1)


def test_one_overloaded_sample_is_levelled_and_stays():
    values = logs()
    values[:, 3] += 3
    assert np.ptp(prepared(values).values.mean(axis=1)) < 0.3


def test_levelling_logged_counts_leaves_silent_genes_at_zero_and_reaches_flux():
    values = counts(features=300, level=7, spread=3) * np.repeat([1, 3], 10)
    values[0] = 0
    found = prepared(np.log2(values + 1), omic="mrna")
    assert not found.values[:, 0].any()
    expression = linear_expression(found.matrix, "log2", found.mapping).to_numpy()
    assert np.median(expression[:, 10:].sum(axis=1) / expression[:, :10].sum(axis=1)) == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(
    "true_changes", [np.repeat([0, 2.0], [20, 40]), np.repeat([0, 2.0], [200, 400]), np.linspace(0, 3, 40)]
)
def test_a_rise_of_most_features_by_unlike_amounts_is_biology(true_changes):
    values = logs(features=len(true_changes)) + true_changes[:, None] * np.repeat([0, 1], 10)
    found = prepared(values)
    assert changes(found) == pytest.approx(true_changes, abs=0.5)
    assert "taken as biology" in found.quality.findings[0].caveat


def with_failure(kind, each):
    rng = np.random.default_rng(2)
    values = counts(each, 6 if kind == "six genes" else 60)
    values[:, 1] = {
        "few reads": rng.poisson(values[:, 1] / 2000),
        "six genes": rng.poisson(values[:, 1] / 2000),
        "nothing": 0,
        "few values": values[:, 1] * (np.arange(len(values)) % 5 == 0),
        "noise": np.round(values[:, 1] * 2 ** rng.normal(0, 2.5, len(values))),
    }[kind]
    return values


@SIZES
@pytest.mark.parametrize(
    ("kind", "scale"),
    [("six genes", "counts"), ("few reads", "counts")]
    + [(kind, scale) for kind in ("nothing", "few values", "noise") for scale in ("counts", "linear", "log2")],
)
def test_a_failed_sample_is_named_and_does_not_count(each, kind, scale):
    values = with_failure(kind, each)
    found = prepared(np.log2(values + 1) if scale == "log2" else values, scale, "mrna")
    assert list(found.quality.left_out) == ["s02"]
    assert len(found.designs["disease", "control"].values) == 2 * each - 1


def test_the_partner_of_a_failed_sample_still_counts():
    design = prepared(with_failure("few reads", 10), "counts", paired=True).designs["disease", "control"]
    assert (design.outcome.kind, design.outcome.pairs.shape[1], len(design.outcome.singles)) == ("partly paired", 9, 1)


def test_the_study_file_keeps_and_excludes_samples():
    found = prepared(with_failure("few reads", 3), "counts", samples={"keep": "S02", "exclude": "s06"})
    assert found.matrix.samples["id"].tolist() == ["s01", "s02", "s03", "s04", "s05"]
    with pytest.raises(InputError, match=r"samples.exclude: .* has no sample 's6'; did you mean 's06'"):
        prepared(counts(3), "counts", samples={"exclude": "s6"})


@pytest.mark.parametrize("failed", [2, 3])
def test_a_group_that_mostly_failed_stops_the_run(failed):
    values = counts(3)
    values[:, :failed] //= 1000
    with pytest.raises(InputError, match=f"{failed} of the 3 samples of 'control' failed .*'s01', 's02'"):
        prepared(values, "counts")


def test_varied_tumours_and_a_subtype_are_no_outliers():
    values, rng = logs(features=200), np.random.default_rng(3)
    assert prepared(values + rng.normal(0, 1.5, values.shape) * np.repeat([0, 1], 10)).quality.left_out == {}
    assert prepared(values + rng.normal(0, 2, (200, 1)) * np.repeat([0, 1], [17, 3])).quality.left_out == {}


@pytest.mark.parametrize("each", [3, 4, 10])
def test_a_sample_like_the_other_group_is_named_and_keeps_its_label(each):
    values = logs(each)
    values[:12, each:-1] += 3
    found = prepared(values)
    assert found.quality.like_other_group == {f"s{2 * each:02}"}
    assert found.matrix.samples["group"].tolist() == ["control"] * each + ["disease"] * each


@pytest.mark.parametrize(
    ("column", "named"), [("published_group", {"GSM12283", "GSM12300", "GSM12444"}), ("group", set())]
)
def test_the_normal_kidneys_among_published_tumours_are_named(column, named, real_data):
    samples = {"file": "GSE781.samples.tsv", "group": column, "contrasts": [["case", "control"]]}
    sections = {"name": "x", "samples": samples, "omics": {"mrna": {"file": "GSE781.expr.tsv.gz", "scale": "log2"}}}
    study = validate(Study, sections, real_data / "studies/geo/study.toml")
    quality = prepare(study, study.samples, None)[1]["mrna"].quality
    assert quality.like_other_group == named
    assert quality.left_out == {}


def test_what_was_done_is_told_everywhere_and_only_the_terminal_has_names(demo, project, caplog):
    samples, matrix = frames(demo)
    matrix = matrix + 1.5 * matrix.columns.str.endswith("disease")
    matrix.iloc[30:, matrix.columns.get_loc("P03-healthy")] = np.nan
    study = study_of(samples.assign(site=np.arange(60) % 3 + 1, rin=np.linspace(6, 9, 60) ** 2), matrix)
    study = as_study(study, samples=dict(study.samples) | {"exclude": "P07-disease", "covariates": ["site", "rin"]})

    check = project.check(study)
    assert check.omics.loc[0, ["samples", "left_out", "normalise"]].tolist() == [58, 1, "quotient"]
    assert "values: 'P03-healthy'" in str(check)
    assert {"The covariate 'site' is a factor.", "The covariate 'rin' is a slope."} <= set(check.notes)

    run = stages.analyse(study, project.store, until="score")
    assert "'P03-healthy'" in caplog.text
    assert "P03-" not in json.dumps(run.record.as_json())
    assert "P07-" not in json.dumps(run.record.as_json())
    caveats = " ".join(run.record.caveats)
    for fact in ("left out 1 sample", "unequal loading", "'site' look like codes"):
        assert fact in caveats
    run.record = project.store.read_run("demo").record.model_copy(
        update={key: getattr(run.record, key) for key in ("quality", "contrasts")}
    )
    for fact in (
        "left out 1 sample with",
        "normalised by the median quotient",
        "site (as a factor) and rin (as a slope)",
    ):
        assert fact in Methods(run).paragraph


def test_settings_that_overrule_are_recorded_only_when_used(demo, project):
    settings = new_run(study_of(*frames(demo)), project.store).record.as_json()["settings"]
    assert set(settings["samples"]) == {
        "sheet",
        "id",
        "group",
        "pair",
        "pair_pattern",
        "batch",
        "covariates",
        "contrasts",
    }
    assert not {"zeros", "decimal"} & set(settings["omics"]["mrna"])
