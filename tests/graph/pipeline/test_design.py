import numpy as np
import pandas as pd

from moda_graph.pipeline.design import design_contrast


def design(cases, references):
    samples = pd.DataFrame(
        {"patient": [*cases, *references], "group": ["case"] * len(cases) + ["control"] * len(references)}
    )
    values = np.arange(len(samples), dtype=float)[:, None]
    return design_contrast(values, samples, ("case", "control"), pd.Index(sorted(set(samples["patient"]))))


def test_pairs_are_matched_by_patient():
    found = design("cab", "abcd")
    assert (found.description["test"], found.description["left_out"]) == ("paired t", 1)
    assert (found.comparison.case.ravel().tolist(), found.comparison.reference.ravel().tolist()) == (
        [1, 2, 0],
        [3, 4, 5],
    )


def test_a_patients_replicates_count_once():
    found = design("aabc", "def")
    assert not found.comparison.paired and found.comparison.case.ravel().tolist() == [0.5, 2, 3]


def test_an_unpaired_test_has_no_patient_on_both_sides():
    found = design("abcde", "afg")
    assert not found.comparison.paired and len(set(found.units)) == len(found.units) == 7
    assert found.description["references"] == 3
