import pandas as pd
import pytest

from moda_loaders.errors import InputError
from moda_loaders.omics.matrix import read_omics
from moda_loaders.omics.samples import read_samples
from moda_loaders.omics.study_file import Omic, Samples

NAMES = list("abcdef")
SURVIVAL = {"time": "days", "event": "status"}
DAYS = [10, 20, 30, 40, 50, 60]


def read(columns, **settings):
    return read_samples(Samples(file=pd.DataFrame({"sample": NAMES} | columns), **settings), {}).associations[0]


def test_a_trait_leaves_out_the_samples_without_a_value():
    trait = read({"BMI": ["21,5", "[Not Available]", "30", None, "unknown", "25,25"]}, trait="bmi")
    assert trait.amounts.tolist() == [21.5, 30, 25.25] and trait.lacking == ("b", "d", "e")


@pytest.mark.parametrize(
    ("yes", "no", "happened"),
    [
        (1, 0, None),
        (1.0, 0.0, None),
        ("Dead", "alive", None),
        ("1:DECEASED", "0:LIVING", None),
        (True, False, None),
        (2, 1, 2),
        (0, 1, 0),
    ],
)
def test_events_are_read_as_registries_write_them(yes, no, happened):
    survival = read({"days": DAYS, "status": [yes, no] * 3}, survival=SURVIVAL | {"happened": happened})
    assert survival.events.tolist() == [True, False] * 3


@pytest.mark.parametrize(
    ("columns", "settings", "message"),
    [
        ({"days": DAYS, "status": [1, 2] * 3}, {"survival": SURVIVAL}, "which means that the event happened"),
        ({"days": DAYS, "censored": [1, 0] * 3}, {"survival": SURVIVAL | {"event": "censored"}}, "which means that"),
        ({"days": DAYS, "status": [1, 0] * 3}, {"survival": SURVIVAL | {"happened": "dead"}}, "no sample has 'dead'"),
        ({"days": [-3, *DAYS[1:]], "status": 1}, {"survival": SURVIVAL}, "negative for 'a'"),
        ({"days": DAYS, "status": 1, "who": list("xxyzuv")}, {"survival": SURVIVAL, "pair": "who"}, "differ in 'days'"),
        ({"BMI": [21, 25, -999, 30, 28, 33]}, {"trait": "BMI"}, "is -999 for 'c'"),
        ({"BMI": ["lean", "obese"] * 3}, {"trait": "BMI"}, "name it as `group`"),
        ({"BMI": DAYS, "who": list("xxyyzz"), "group": ["T", "N"] * 3}, {"trait": "BMI", "pair": "who"}, "within = "),
    ],
)
def test_a_doubtful_outcome_is_refused(columns, settings, message):
    with pytest.raises(InputError, match=message):
        read(columns, **settings)


def test_a_table_of_patients_gives_the_outcome_of_the_chosen_group():
    patients = pd.DataFrame({"type": "x", "barcode": ["P-3", "P-9", "P-1", "P-2", "P-2"], "BMI": [33, 99, 31, 32, 32]})
    columns = {"who": ["p.1", "p.1", "p.2", "p.2", "p.3", "p.4"], "group": ["T", "N", "N", "T", "T", "T"]}
    trait = read(columns, trait="BMI", pair="who", within="T", patient_table=patients)
    assert trait.amounts.to_dict() == {0: 31, 3: 32, 4: 33} and trait.lacking == ("f",)


@pytest.mark.parametrize("turned", [False, True])
def test_a_trait_may_stand_in_the_matrix(tmp_path, turned):
    table = pd.DataFrame({"HbA1c": [5.5, 6, None, 7.5], "TP53": [1.5, 2, 3, 4], "MYC": [4.5, 3, 2, 1]}, NAMES[:4])
    (table if turned else table.T).to_csv(tmp_path / "values.csv")
    sheet, matrices = read_omics(Samples(trait="HbA1c"), {"mrna": Omic(file=tmp_path / "values.csv", scale="log2")})
    assert sheet.associations[0].amounts.tolist() == [5.5, 6, 7.5]
    assert matrices["mrna"].values.tolist() == [[4.5, 1.5], [3, 2], [1, 4]]
