"""Which sample is which, whose it is, and how its covariates count."""

import numpy as np
import pandas as pd
import pytest

from moda_loaders.errors import InputError
from moda_loaders.omics.matrix import read_omics
from moda_loaders.omics.samples import read_samples
from moda_loaders.omics.study_file import Omic, Samples


def sheet_of(columns, **settings):
    count = len(next(iter(columns.values())))
    table = pd.DataFrame({"sample": [f"s{n}" for n in range(count)], "group": ["t", "n"] * (count // 2)} | columns)
    return read_samples(Samples(file=table, contrasts=[["t", "n"]], **settings), {})


def patients(*labels, **settings):
    return sheet_of({"patient": ["p1", "p1", "p2", "p2", "p3", "p3", *labels]}, pair="patient", **settings).samples[
        "patient"
    ]


@pytest.mark.parametrize(
    "label", ["unknown", "UNK", "Not Known", "[Not Available]", "not_recorded", "?", "--", "None", "n.a.", "unpaired"]
)
def test_an_unknown_patient_is_no_patient(label):
    assert patients(*[label] * 4).nunique() == 3 + 4


@pytest.mark.parametrize(("label", "count"), [("unbekannt", 2), ("x", 2), ("999", 4), ("0", 4), ("p00", 8)])
def test_another_placeholder_is_refused_until_the_study_file_decides(label, count):
    with pytest.raises(InputError, match=f"{count} samples have '{label}' in the column 'patient'"):
        patients(*[label] * count)
    assert patients(*[label] * count, no_patient=label).nunique() == 3 + count
    assert patients(*[label] * count, no_patient=[]).nunique() == 3 + 1


@pytest.mark.parametrize("labels", [["0", "0"], ["p4", "p4", "p4", "p5"]])
def test_a_patient_numbered_zero_or_with_a_replicate_is_a_patient(labels):
    assert patients(*labels).nunique() == 3 + len(set(labels))


@pytest.mark.parametrize(
    ("heading", "values", "columns"),
    [
        ("site", [1, 2, 3] * 4, 2),
        ("Centre", [*range(1, 13), *range(1, 9)], 11),
        ("siteID", [101, 205, 310, 444, 101, 512], 4),
        ("Klinik", [*range(1, 13), *range(1, 9)], 11),
        ("origin", [10, 20, 30] * 4, 2),
        ("site", ["1", "1.0", "2", "3"], 2),
        ("age", [50, 51, 52] * 4, None),
        ("Alter", [43, 50, 50, 61, 55, 64, 48, 70], None),
        ("run order", [3, 1, 2, 4], None),
        ("purity", [0.5, 0.6, 0.7] * 4, None),
    ],
)
def test_codes_are_a_factor_and_amounts_a_slope(heading, values, columns):
    sheet = sheet_of({heading: values}, covariates=heading)
    assert sheet.covariate_kinds == {heading: "factor" if columns else "slope"}
    assert sheet.covariates[heading].shape[1] == (columns or 1)


def test_the_study_file_overrules_a_covariates_kind():
    columns = {"site": [1, 2, 3] * 2, "age": [50, 60, 70] * 2}
    sheet = sheet_of(columns, covariates=["site", "age"], slopes="site", factors="age")
    assert sheet.covariate_kinds == {"site": "slope", "age": "factor"}


def test_unknown_amounts_do_not_make_a_factor():
    with pytest.raises(InputError, match="'age' is missing for 's0', 's1'"):
        sheet_of({"age": ["unknown", "unknown", "50", "61"]}, covariates="age")


def numbered(count):
    """Samples in rows, sorted as text. Every value of a sample is 100 more than its number."""
    numbers = np.array(sorted(range(1, count + 1), key=str) if count > 9 else range(count, 0, -1))
    return pd.DataFrame({"sample": numbers} | {f"G{n}": numbers + 100.5 for n in range(30)}, range(1, count + 1))


def read_numbered(source, count, tmp_path, has_table=True):
    if isinstance(source, str):
        (tmp_path / "data.csv").write_text(source)
        source = tmp_path / "data.csv"
    table = pd.DataFrame({"sample": range(1, count + 1), "group": ["t", "n"] * (count // 2)})
    samples = Samples(file=table if has_table else None, contrasts=[["t", "n"]])
    return read_omics(samples, {"mrna": Omic(file=source, scale="linear")})[1]["mrna"]


LAYOUTS = {
    "row numbers": lambda table: table.to_csv(),
    "headed row numbers": lambda table: table.to_csv(index_label="X"),
    "a sample absent": lambda table: table.iloc[1:].set_axis(table.index[:-1]).to_csv(),
    "column numbers": lambda table: table.T.to_csv(),
    "numbered features": lambda table: (
        table[1:].set_index("sample").T.reset_index(names="gene").rename_axis(columns=None).to_csv()
    ),
    "a frame": lambda table: table,
}


@pytest.mark.parametrize("count", [6, 20])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_numbered_samples_are_not_matched_to_row_numbers(layout, count, tmp_path):
    matrix = read_numbered(LAYOUTS[layout](numbered(count)), count, tmp_path)
    assert matrix.values[:, -1].tolist() == [int(sample) + 100.5 for sample in matrix.samples["id"]]
    assert len(matrix.samples) >= count - 1


def test_numbered_samples_keep_the_groups_of_their_own_file(tmp_path):
    table = numbered(20)
    matrix = read_numbered(table.assign(group=np.where(table["sample"] > 10, "t", "n")).to_csv(), 20, tmp_path, False)
    assert (matrix.values[:, -1] > 111).tolist() == (matrix.samples["group"] == "t").tolist()


def test_two_columns_that_could_number_the_samples_are_refused(tmp_path):
    with pytest.raises(InputError, match="one without a heading and 'mouse'"):
        read_numbered(numbered(20).rename(columns={"sample": "mouse"}).to_csv(), 20, tmp_path)


def test_row_numbers_do_not_stand_in_for_names_that_differ(tmp_path):
    table = numbered(6)
    with pytest.raises(InputError, match="only its row numbers fit"):
        read_numbered(table.assign(sample=table["sample"].map("S{}".format)).to_csv(), 6, tmp_path)
