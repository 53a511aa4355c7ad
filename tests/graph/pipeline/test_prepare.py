import numpy as np
import pandas as pd
import pytest
from scipy import stats

from moda_graph import InputError, Study
from moda_graph.pipeline.expression import linear_expression
from moda_graph.pipeline.prepare import prepare


def prepared(groups, patients, contrasts=(("t", "n"),), **columns):
    names = [f"s{n:02}" for n in range(len(groups))]
    table = pd.DataFrame({"sample": names, "group": list(groups), "patient": list(patients), **columns})
    matrix = pd.DataFrame([np.arange(len(names)), np.arange(len(names))], ["A", "A"], names)
    settings = {
        "file": table,
        "pair": "patient",
        "contrasts": contrasts,
        "covariates": [each for each in columns if each != "batch"],
    }
    study = Study(
        name="x",
        samples=settings | ({"batch": "batch"} if "batch" in columns else {}),
        omics={"mrna": {"file": matrix, "scale": "log2"}},
    )
    return prepare(study, study.samples, None)[1]["mrna"]


def test_pairs_are_matched_by_patient_and_only_within_a_contrast():
    designs = prepared("ttuunnnn", "badcabcd", [("t", "n"), ("u", "t")]).designs
    first, second = designs.values()
    assert (first.outcome.kind, second.outcome.kind) == ("partly paired", "unpaired")
    assert first.values[first.outcome.pairs, 0].tolist() == [[1, 0], [4, 5]]


def test_a_patients_replicates_count_once_and_so_does_a_pasted_row():
    omic = prepared("ttttnnn", "aabcdef")
    (design,) = omic.designs.values()
    assert design.values[design.outcome.is_case, 0].tolist() == [0.5, 2, 3]
    assert omic.mapping["reason"].tolist() == [None, "repeats an earlier row"]


def test_a_numeric_batch_is_a_factor_and_a_numeric_covariate_a_slope():
    (design,) = prepared(
        "ttttnnnn", "abcdefgh", batch=[1, 2, 3, 1, 2, 3, 1, 2], age=[50, 61, 43, 70, 55, 64, 48, 59]
    ).designs.values()
    assert design.outcome.covariates.shape == (8, 3)


@pytest.mark.parametrize(
    ("groups", "patients", "columns", "message"),
    [
        (
            "tttnnn",
            "abcdef",
            {"batch": [1, 1, 2, 3, 3, 3], "sex": list("fmfmfm")},
            "'batch' is confounded with 't' against 'n'",
        ),
        ("tttnnn", "abcabc", {"batch": list("xxxyyy")}, "'batch' is confounded"),
        ("tttnnn", "abcdef", {"age": [1, None, 3, 4, 5, 6]}, "'age' is missing for 's01'"),
        ("tttnnn", "abcdef", {"grade": [1, 2, 2, 0, 0, 0]}, "'grade' was read as codes"),
        ("tttnnn", "aaadef", {}, "has 1 and 3 patients"),
    ],
)
def test_a_design_that_cannot_be_tested_is_refused(groups, patients, columns, message):
    with pytest.raises(InputError, match=message):
        prepared(groups, patients, **columns)


def test_a_patients_own_trait_does_not_confound_a_paired_design():
    (design,) = prepared("tttnnn", "abcabc", sex=list("ffmffm")).designs.values()
    assert not design.model.is_confounded()
    found = design.model.statistics(design.testable(), moderated=False, abundance=None)
    assert found.p_value[0] == pytest.approx(2 * stats.t.sf(abs(found.t[0]), 2))


def test_log10_values_give_log2_changes_and_linear_expression():
    names = ["t1", "t2", "n1", "n2"]
    samples = {"file": pd.DataFrame({"sample": names, "group": list("ttnn")}), "contrasts": [["t", "n"]]}
    matrix = pd.DataFrame(np.log10([[800, 800, 100, 100]]), ["A"], names)
    study = Study(name="x", samples=samples, omics={"mrna": {"file": matrix, "scale": "log10"}})
    omic = prepare(study, study.samples, None)[1]["mrna"]
    model = omic.designs["t", "n"].model
    assert model.statistics(np.array([True]), moderated=False, abundance=None).effect == pytest.approx([3])
    assert linear_expression(omic.matrix, "log10", omic.mapping).loc["A", names].tolist() == pytest.approx(
        [800, 800, 100, 100]
    )
