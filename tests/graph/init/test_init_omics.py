"""`moda init` on omics, scales and a file for each group."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from init_tables import GENES, METABOLITES, SAMPLES, counts, guess, logged, sample_table, write
from source_files import tsv
from writing import graph_file

from moda_graph import InputError, Project

PANEL = ["C2", "C3", "C5", "Met", "Tyr", "Cit"]
LIPIDS = ["CE 16:0", "CE 18:1", "PC 34:1", "TG 52:2", "PE 36:2", "LPC 16:0"]
# Their forms say nothing, or say genes.
ODD_COMPOUNDS = ["HEME", "UREA", "BIOTIN", "RUTIN", "INDIGO", "STARCH"]
ENTREZ = [7157, 1956, 4609, 2597, 7431, 983]
MANY = [f"GEN{first}{second}" for first in "ABCDEFGH" for second in "ABCDEFGH"]


@pytest.fixture(autouse=True)
def _an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graph")
    symbols = GENES + [each.upper() for each in PANEL]
    genes = [
        (f"HGNC:{n}", symbol, symbol, "gene with protein product", "Approved", [*ENTREZ, *range(1, 7)][n])
        for n, symbol in enumerate(symbols)
    ]
    compounds = [(name.lower(), f"C9000{n}", 90000 + n) for n, name in enumerate(ODD_COMPOUNDS)]
    files = {
        "hgnc/genes.txt": tsv(("hgnc_id", "symbol", "name", "locus_type", "status", "entrez_id"), *genes),
        "xrefs/ids.tsv": tsv(("name", "kegg_id", "chebi_id"), *compounds),
    }
    with Project(folder / "workspace") as project:
        project.build(graph_file(folder, files))
        yield project


def omics_of(study):
    return {name: (*(path.name for path in omic.file.values()), omic.scale) for name, omic in study.omics.items()}


@pytest.mark.parametrize("has_graph", [False, True])
@pytest.mark.parametrize(
    ("name", "features", "omic"),
    [
        ("data.csv", PANEL, "metabolite"),
        ("lipids.csv", LIPIDS, "metabolite"),
        ("mouse.csv", ["Trp53", "Gpi1", "Cdk1", "Egfr", "0610005C13Rik"], "mrna"),
        ("METABRIC_expression.csv", GENES, "mrna"),
        ("protein_coding.csv", GENES, "mrna"),
        ("proteomics_and_rna.csv", METABOLITES, "metabolite"),
        ("mrna.csv", ["P04637", "P00533", "P01106", "P04406", "P08670", "P06493"], "protein"),
        ("metabolites.csv", ["hsa-miR-21-5p", "hsa-let-7a-5p", "miR-141-3p", "hsa-mir-22"], "mirna"),
        ("genes.csv", ["ALA", "GLY", "MET", "TYR", "C3", "ATP"], "metabolite"),
    ],
)
def test_the_features_give_the_omic(graph, has_graph, name, features, omic):
    found = guess(write(name, counts(features)), sample_table(), project=graph if has_graph else None)
    assert omics_of(found.study) == {omic: (name, "counts" if "rna" in omic else "linear")}


@pytest.mark.parametrize(
    ("features", "omic", "numbers_are"),
    [(ODD_COMPOUNDS, "metabolite", None), (ENTREZ, "mrna", None), (range(90000, 90006), "metabolite", "chebi")],
)
def test_the_graph_tells_what_the_forms_do_not(graph, features, omic, numbers_are):
    found = guess(write("data.csv", counts(list(features))), sample_table(), project=graph)
    assert found.study.omics[omic].numbers_are == numbers_are


@pytest.mark.parametrize("features", [["C2", "C3", "C5"], GENES + METABOLITES, [51, 907, 1234, 88]])
def test_features_that_fit_several_omics_are_a_choice(graph, features):
    found = guess(write("data.csv", counts(features) + 0.25), sample_table(), project=graph)
    assert found.questions == {"omic": ["omics.mrna", "omics.protein", "omics.mirna", "omics.metabolite"]}
    assert omics_of(found.picking("[omics.metabolite]")) == {"metabolite": ("data.csv", "linear")}


def test_columns_of_text_do_not_make_a_sample_table_of_a_matrix():
    table = counts(METABOLITES).rename_axis("Metabolite name").reset_index().rename_axis("Alignment ID")
    for heading in ("Adduct type", "MS/MS assigned", "RT matched", "m/z matched", "Ontology", "Comment"):
        table.insert(1, heading, ["True", "False"] * 3)
    assert omics_of(guess(write("data.csv", table), sample_table()).study) == {"metabolite": ("data.csv", "linear")}


@pytest.mark.parametrize(("intensities", "scale"), [(logged(around=25), "log2"), (counts() * 10_000, "linear")])
def test_intensities_beside_counts_are_proteins(intensities, scale):
    found = guess(write("a.csv", intensities), write("b.csv", counts()), sample_table())
    assert omics_of(found.study) == {"protein": ("a.csv", scale), "mrna": ("b.csv", "counts")}


def test_gene_symbols_with_no_sign_either_way_are_mrna_and_the_file_says_so():
    found = guess(write("data.csv", logged()), sample_table())
    assert list(found.study.omics) == ["mrna"]
    assert "# Gene symbols with no sign of proteins" in found.path.read_text()


def test_a_second_table_of_gene_symbols_is_protein_or_left_out():
    found = guess(write("a.csv", logged()), write("b.csv", counts()), sample_table())
    assert found.questions == {"omic": ["omics.protein", "unused.table_1"]}
    assert omics_of(found.picking("[unused")) == {"mrna": ("b.csv", "counts")}


def test_two_logged_tables_of_gene_symbols_are_each_a_choice():
    found = guess(write("a.csv", logged()), write("b.csv", logged() + 1), sample_table())
    with pytest.raises(InputError, match=r"(?s)cannot run until you choose.*'b\.csv'"):
        found.picking("[omics.protein]")
    before, _, after = found.path.read_text().rpartition("# [omics.mrna]")
    found.path.write_text(f"{before}[omics.mrna]{after}")
    assert omics_of(found.study) == {"protein": ("a.csv", "log2"), "mrna": ("b.csv", "log2")}


@pytest.mark.parametrize(
    ("name", "table"), [("data.csv", logged().mask(np.eye(6, 12) > 0)), ("proteome.csv", logged())]
)
def test_a_sign_of_proteins_is_a_reason_to_ask(name, table):
    assert guess(write(name, table), sample_table()).questions == {"omic": ["omics.mrna", "omics.protein"]}


def test_two_tables_of_one_omic_and_the_same_samples_are_a_choice():
    found = guess(write("data.csv", counts(PANEL)), write("lipids.csv", counts(LIPIDS)), sample_table())
    assert found.questions == {"omic": ["omics.metabolite", "unused.table_2"]}


def test_results_get_their_omic_from_their_features():
    table = pd.DataFrame({"logFC": 1.0, "P.Value": 0.1, "adj.P.Val": 0.5}, pd.Index(PANEL, name="name"))
    assert list(guess(write("genes.csv", table)).study.results) == ["metabolite"]


def test_contrasts_side_by_side_are_results():
    columns = {f"{each}_{contrast}": 0.5 for contrast in "ab" for each in ("logFC", "P.Value", "adj.P.Val")}
    assert list(guess(write("data.csv", pd.DataFrame(columns, GENES))).study.results) == ["mrna"]


def test_phosphosites_are_refused_before_any_question():
    with pytest.raises(InputError, match="phosphosites"):
        guess(write("data.csv", counts([f"{gene}_S15" for gene in GENES])), sample_table())


def test_a_contaminant_does_not_refuse_human_proteins():
    proteins = ["sp|P04637|P53_HUMAN", "sp|P00533|EGFR_HUMAN", "sp|P01106|MYC_HUMAN", "sp|P02769|ALBU_BOVIN"]
    assert list(guess(write("data.csv", counts(proteins)), sample_table()).study.omics) == ["protein"]


NAMED = [f"compound-{number}-sulfate" for number in range(64)]
CENTRED = logged(NAMED, around=0, spread=0.1)


@pytest.mark.parametrize(
    ("table", "scales"),
    [
        (logged(NAMED, around=6, spread=1), ["log2", "log10"]),
        (CENTRED, ["log2", "log10", "log_ratio", "standardised"]),
        (np.exp2(logged(METABOLITES, around=4, spread=0.8)), ["log2", "linear"]),
    ],
)
def test_values_that_fit_several_scales_are_a_choice(table, scales):
    found = guess(write("data.csv", table), sample_table())
    assert found.questions == {"scale": scales}
    assert found.picking(f'scale = "{scales[1]}"').omics["metabolite"].scale == scales[1]


@pytest.mark.parametrize(
    ("table", "scale"),
    [
        (logged(MANY, around=7), "log2"),
        (np.exp2(logged(MANY, around=4, spread=3)), "linear"),
        (logged(NAMED, around=20), "log2"),
        (CENTRED.apply(lambda row: (row - row.mean()) / row.std(), axis=1), "standardised"),
    ],
)
def test_values_that_show_their_scale(table, scale):
    (omic,) = guess(write("data.csv", table), sample_table()).study.omics.values()
    assert omic.scale == scale


def per_group(pattern, table, labels=("normal", "tumour")):
    halves = table.iloc[:, :6], table.iloc[:, 6:]
    return [write(pattern.format(label), half) for label, half in zip(labels, halves, strict=True)]


@pytest.mark.parametrize(
    ("pattern", "labels", "samples"),
    [
        ("lcms_{}.csv", ("normal", "tumour"), SAMPLES),
        ("lcms_{}.csv", ("Normal", "Tumour"), [f"m{sample}" for sample in SAMPLES]),
        ("plate.{}.csv", ("x", "y"), SAMPLES),
        ("{}/lcms.csv", ("normal", "tumour"), SAMPLES),
    ],
)
def test_two_omics_with_a_file_for_each_group(pattern, labels, samples):
    rna, lcms = per_group("rna_{}.csv", counts()), per_group(pattern, counts(METABOLITES, samples), labels)
    found = guess(rna[1], lcms[0], rna[0], lcms[1])
    assert found.study.samples.contrasts == (("tumour", "normal"),)
    assert found.study.omics["metabolite"].file == {"normal": Path(lcms[0]), "tumour": Path(lcms[1])}
    assert list(found.check().omics["groups"]) == [{"normal": 6, "tumour": 6}] * 2


def test_mrna_and_protein_with_a_file_for_each_group():
    found = guess(*per_group("a_{}.csv", counts()), *per_group("b_{}.csv", logged(around=25)))
    assert omics_of(found.study) == {
        "mrna": ("a_normal.csv", "a_tumour.csv", "counts"),
        "protein": ("b_normal.csv", "b_tumour.csv", "log2"),
    }


def test_a_file_for_each_group_with_samples_in_rows():
    files = [write(name, half.T.rename_axis("id")) for name, half in [("wt.csv", counts().iloc[:, :6]), ("ko.csv", counts().iloc[:, 6:])]]  # fmt: skip
    assert guess(*files).study.omics["mrna"].file == {"wt": Path("wt.csv"), "ko": Path("ko.csv")}


def test_file_names_that_the_samples_names_contradict_are_a_choice():
    names = [f"{group}{number}" for group in ("tumour", "normal") for number in range(6)]
    assert list(guess(*per_group("{}.csv", counts(samples=names))).questions) == ["contrasts"]


def test_omics_that_disagree_on_a_samples_group_are_refused():
    rna, lcms = per_group("rna_{}.csv", counts()), per_group("lcms_{}.csv", counts(METABOLITES), ("tumour", "normal"))
    with pytest.raises(InputError, match=r"lcms_tumour\.csv: its name and samples do not fit"):
        guess(*rna, *lcms)
