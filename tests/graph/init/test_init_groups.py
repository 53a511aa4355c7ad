"""`moda init` on groups, references and pairs, with no graph."""

import pytest
from init_tables import HALVES, SAMPLES, counts, guess, sample_table, write

from moda_graph import InputError
from moda_loaders.omics.guessing.reference import reference_of

TUMOURS = ["adjacent"] * 6 + ["tumour"] * 6
PATIENTS = [f"p{number}" for number in range(6)] * 2


@pytest.fixture(autouse=True)
def _an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def with_columns(**columns):
    return guess(write("data.csv", counts()), sample_table(**columns))


def test_other_columns_are_neither_the_groups_nor_the_patients():
    found = with_columns(group=TUMOURS, smoker=["Y", "N"] * 6, patient_sex=list("FFMM") * 3, patient=PATIENTS)
    assert found.questions == {}
    assert found.study.samples.contrasts == (("tumour", "adjacent"),)
    assert found.study.samples.pair == "patient"


def test_groups_may_be_numbers():
    found = with_columns(group=[0] * 6 + [1] * 6, sex=["F", "M"] * 6)
    assert found.study.samples.group == "group"
    assert found.study.samples.contrasts == (("1", "0"),)


def test_treated_is_compared_with_vehicle():
    assert with_columns(group=["vehicle"] * 6 + ["treated"] * 6).study.samples.contrasts == (("treated", "vehicle"),)


@pytest.mark.parametrize(
    "levels",
    [
        "placebo|drug", "pre|post", "Pre-treatment|Post-treatment", "pretreatment|posttreatment", "normal|abnormal",
        "WT|KO", "wild type|mutant", "DMSO|cisplatin|taxol", "non-tumour|tumour", "nonsmoker|smoker", "untreated|treated",
        "Solid Tissue Normal|Primary Tumor", "healthy|non-healthy", "normal lung|adenocarcinoma", "N|T", "no|yes",
        "day 0|day 7|day 14", "0h|24h", "control|pre-eclampsia", "WT untreated|WT treated", "siCtrl|siTP53",
        "Before transplantation|After transplantation", "negative control|positive control", "mild|severe",
    ],
)  # fmt: skip
def test_the_first_label_is_the_reference(levels):
    labels = levels.split("|")
    assert reference_of(sorted(labels)) == labels[0]


@pytest.mark.parametrize(
    "levels",
    [
        "A|B", "1|2", "0|1|2", "responder|non-responder", "R|NR", "survivor|non-survivor", "pre-eclampsia|normotensive",
        "healthy|adjacent|tumour", "Normal-like|Basal", "poor control|good", "WT treated|KO untreated", "ALL|AML",
        "WT_veh|WT_drug|KO_veh|KO_drug", "N|M|T", "positive control|drug", "cluster0|cluster1", "+|++",
    ],
)  # fmt: skip
def test_no_label_is_plainly_the_reference(levels):
    assert reference_of(levels.split("|")) is None


@pytest.mark.parametrize("heading", ["is_control", "healthy", "response"])
def test_zero_is_not_the_reference_under_every_heading(heading):
    assert reference_of(["0", "1"], heading) is None


def test_a_doubtful_reference_is_a_choice_of_both_ways():
    found = with_columns(group=HALVES)
    assert found.questions == {"contrasts": [[["B", "A"]], [["A", "B"]]]}
    assert found.picking('contrasts = [["A", "B"]]').samples.contrasts == (("A", "B"),)


@pytest.mark.parametrize(
    ("columns", "choices"),
    [
        ({"tissue": TUMOURS, "treatment": ["drug", "placebo"] * 6}, ["tissue", "treatment"]),
        ({"group": HALVES, "diagnosis": ["healthy", "asthma"] * 6}, ["group", "diagnosis"]),
        ({"group": TUMOURS, "condition": ["x", "y"] * 6}, ["group", "condition"]),
        ({"group": [1] * 6 + [0] * 6, "tissue": TUMOURS}, ["group", "tissue"]),
        ({"sex": ["F", "M"] * 6}, ["sex"]),
        ({"smoker": ["Y", "N"] * 6, "statin": ["yes"] * 6 + ["no"] * 6}, ["statin", "smoker"]),
        ({"group": ["batch1", "batch2"] * 6, "arm": HALVES, "visit": ["u", "u", "v"] * 4}, ["arm", "visit", "group"]),
    ],
)
def test_rival_columns_are_a_choice(columns, choices):
    assert with_columns(**columns).questions["group"] == choices


def test_the_one_column_that_shows_a_comparison_needs_no_question():
    found = with_columns(
        sex=["F", "M"] * 6, smoking_status=["never", "ex", "now"] * 4, statin=["yes", "no"] * 6, tissue=TUMOURS,
        age=range(40, 52), batch=[1, 2, 3] * 4, is_tumour=[0] * 6 + [1] * 6,
    )  # fmt: skip
    assert found.study.samples.group == "tissue"


def test_labels_in_words_are_preferred_to_codes_of_the_same_groups():
    found = with_columns(group=[2] * 6 + [1] * 6, tissue=TUMOURS)
    assert (found.study.samples.group, found.study.samples.contrasts) == ("tissue", (("tumour", "adjacent"),))


def test_a_few_donors_are_no_groups():
    found = with_columns(donor=["d1", "d2", "d3"] * 4, treated=["no"] * 6 + ["yes"] * 6)
    assert (found.study.samples.group, found.study.samples.pair) == ("treated", "donor")


def test_a_column_that_says_who_is_a_case_names_no_patients():
    assert with_columns(group=TUMOURS, case=[0] * 6 + [1] * 6).study.samples.pair is None


def test_a_sample_table_may_be_mostly_numbers():
    measures = {name: [step * row + 0.5 for row in range(12)] for step, name in enumerate(["age", "bmi", "crp", "ldl", "hdl"], 1)}  # fmt: skip
    assert with_columns(group=TUMOURS, **measures).study.samples.file.name == "samples.csv"


def test_pools_and_unknowns_are_in_no_contrast():
    found = with_columns(group=["control"] * 4 + ["Case", "case"] * 2 + ["QC", "QC", "unknown", "unknown"])
    assert found.study.samples.contrasts == (("Case", "control"),)


@pytest.mark.parametrize(
    ("columns", "pair"),
    [
        ({"Subject ID": PATIENTS, "patient_age": [50, 51, 52, 53, 54, 55] * 2}, "Subject ID"),
        ({"patient": range(12), "cage": [1, 2, 3, 4, 5, 6] * 2}, None),
        ({"replicate": [1, 2, 3, 4, 5, 6] * 2}, None),
        ({"patient_sex": ["F", "M"] * 6}, None),
    ],
)
def test_patients_that_need_no_question(columns, pair):
    assert with_columns(group=TUMOURS, **columns).study.samples.pair == pair


def test_a_column_that_pairs_up_under_another_heading_is_a_choice():
    found = with_columns(group=TUMOURS, biobank=PATIENTS)
    assert found.questions == {"pair": ["biobank", ""]}
    assert not found.picking('pair = ""').samples.pair


def test_two_columns_of_patients_that_disagree_are_a_choice():
    found = with_columns(group=TUMOURS, patient=PATIENTS, pair=sorted(PATIENTS))
    assert found.questions == {"pair": ["patient", "pair", ""]}


def test_groups_and_patients_come_from_the_samples_names():
    names = [f"{patient}-{group}" for patient, group in zip(PATIENTS, TUMOURS, strict=True)]
    (contrast,) = guess(write("data.csv", counts(samples=names))).check().contrasts.to_dict("records")
    assert (contrast["case"], contrast["reference"], contrast["pairs"]) == ("tumour", "adjacent", 6)


def test_a_shared_number_before_the_group_is_a_choice():
    found = guess(write("data.csv", counts(samples=[f"{number}{group}" for number in range(6) for group in "NT"])))
    assert list(found.questions) == ["pair"]
    assert found.picking("pair_pattern").samples.pair_pattern.search("4T")[0] == "4"


@pytest.mark.parametrize("turned", [False, True])
def test_numbered_groups_within_the_matrix(turned):
    table = counts().T.assign(group=[0] * 6 + [1] * 6).rename_axis("id").rename_axis(None, axis=1)
    checked = guess(write("data.csv", table if turned else table.T)).check()
    assert checked.omics["groups"][0] == {"0": 6, "1": 6}
    assert checked.omics["features"][0] == 6


def test_samples_in_rows_may_be_headed_name():
    table = counts().T.assign(label=HALVES).rename_axis("Name").rename_axis(None, axis=1)
    assert guess(write("data.csv", table)).questions == {"contrasts": [[["B", "A"]], [["A", "B"]]]}


def test_classes_of_features_are_no_groups_of_samples():
    table = counts(["PC 34:1", "PC 36:2", "PC 38:4", "TG 52:2", "TG 54:3", "TG 50:1"], [name.upper() for name in SAMPLES])  # fmt: skip
    table.insert(0, "class", ["PC"] * 3 + ["TG"] * 3)
    with pytest.raises(InputError, match=r"data\.csv: no row or column looks like groups"):
        guess(write("data.csv", table.rename_axis("lipid")))


def test_a_class_file_gives_the_groups(tmp_path):
    (tmp_path / "groups.cls").write_text("12 2 1\n# tumour normal\n" + "0 " * 5 + "1 " * 7)
    assert guess(write("data.csv", counts()), "groups.cls").check().omics["groups"][0] == {"normal": 7, "tumour": 5}


def test_the_users_labels_stay_text():
    awkward = 'a"\\\n[omics.x]\t\u2028 # =1+1'
    found = with_columns(group=[awkward] * 6 + ["b"] * 6)
    assert found.picking('contrasts = [["b"').samples.contrasts == (("b", awkward),)
