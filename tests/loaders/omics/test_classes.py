"""The classes in users' own tables."""

import pandas as pd
import pytest

from moda_loaders.errors import InputError
from moda_loaders.omics.classes import class_members, is_class_heading
from moda_loaders.omics.id_table import listed_identifiers
from moda_loaders.omics.matrix import read_omics
from moda_loaders.omics.results import read_results
from moda_loaders.omics.study_file import Omic, Results, Samples

NAMES = ["a", "b", "c", "d", "e", "f"]
SAMPLES = Samples(
    file=pd.DataFrame({"sample": ["S1", "S2", "S3", "S4"], "group": list("xxyy")}), contrasts=[("x", "y")]
)
VALUES = {f"S{n}": [1.5 + n + row for row in range(6)] for n in range(1, 5)}


def listed(features):
    members = class_members(features)
    members["feature"] = features["feature"].to_numpy()[members["position"]]
    return members.groupby(["column", "class"])["feature"].sum().to_dict()


def features_of(file, **settings):
    return read_omics(SAMPLES, {"metabolite": Omic(file=file, scale="log2", **settings)})[1]["metabolite"].features


def classes_of(columns, **settings):
    return listed(features_of(pd.DataFrame({"name": NAMES} | columns | VALUES), **settings))


def test_headings():
    usual = ["SUB PATHWAY", "SUPER_PATHWAY", "Sub.Pathway", "class", "Subclass", "LipidClass", "Main class", "Ontology"]
    assert all(map(is_class_heading, [*usual, "KEGG pathways", "Lipid category", "pathway name"]))
    assert not any(map(is_class_heading, ["PATHWAY_SORTORDER", "class_code", "PLATFORM", "category", "classic", ""]))


def test_spellings_lists_and_cells_that_name_no_class():
    columns = {
        "Class": ["Lipid", "lipid ", "Lipid", "No Pathway", "Unknown", "NA"],
        "pathway": ["TCA; Glycolysis", "TCA", "Glycolysis|TCA", "Urea cycle; Arginine", "Urea cycle; Arginine", None],
        "subclass": [None, None, None, None, "Rare", "Rare"],
    }
    assert classes_of(columns) == {
        ("Class", "Lipid"): "abc",
        ("pathway", "Glycolysis"): "ac",
        ("pathway", "TCA"): "abc",
        ("pathway", "Urea cycle; Arginine"): "de",
        ("subclass", "Rare"): "ef",
    }


def test_the_study_file_overrules():
    columns = {"class": list("ppqqqq"), "Module": [1, 1, 1, 2, 2, 2], "subclass": [1, 2, 1, 2, 1, 2]}
    assert set(classes_of(columns)) == {("class", "p"), ("class", "q")}
    assert classes_of(columns, classes="module") == {("Module", "1"): "abc", ("Module", "2"): "def"}
    assert classes_of(columns, classes=[]) == {}
    with pytest.raises(InputError, match="`classes` names 'family', but no column"):
        classes_of(columns, classes=["class", "family"])


def test_the_setting_is_recorded_only_if_it_is_used():
    assert "classes" not in Omic(file="a.tsv", scale="log2").model_dump()
    assert Omic(file="a.tsv", scale="log2", classes=[]).model_dump()["classes"] == ()


def test_an_id_table_of_classes_alone_identifies_nothing():
    table = pd.DataFrame({"name": ["F", "e", "e", "z"], "class": ["Carnitine", "Carnitine", "Choline", "Choline"]})
    found = classes_of({"class": ["Choline", None, None, None, None, "Other lipid"]}, id_table=table)
    assert found == {("class", "Carnitine"): "ef", ("class", "Choline"): "ae"}
    labels = features_of(pd.DataFrame({"name": NAMES} | VALUES))["feature"]
    assert listed_identifiers(Omic(file="a.tsv", scale="log2", id_table=table), labels) is None


def test_with_samples_in_rows_a_line_of_classes_may_have_its_heading_among_the_attributes(tmp_path):
    lines = [["sample", "time", *NAMES], ["", "Class", *"pppqqq"]]
    lines += [[sample, "noon", *map(str, values)] for sample, values in VALUES.items()]
    (tmp_path / "a.csv").write_text("\n".join(map(",".join, lines)))
    assert listed(features_of(tmp_path / "a.csv")) == {("Class", "p"): "abc", ("Class", "q"): "def"}


def test_results_keep_their_classes_but_not_their_own_verdicts():
    table = pd.DataFrame({"subclass": list("qqqppp"), "name": NAMES[::-1], "logFC": [1, 2, 3, -1, 0.1, -3]})
    table = table.assign(pvalue=0.5, FDR=0.5, pathway=list("rrrrss"))
    table["class"] = ["Up", "Up-regulated", "up", "Down", "Not significant", "NS"]
    (read,) = read_results(table, "metabolite", Results(file=table))
    expected = {("pathway", "r"): "cdef", ("pathway", "s"): "ab", ("subclass", "p"): "abc", ("subclass", "q"): "def"}
    assert listed(read.features) == expected
