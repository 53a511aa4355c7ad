"""Gene sets, gene families and metabolite classes."""

import gzip

import polars as pl
import pytest
from source_files import CODING, tsv
from writing import build, graph_file

from moda_loaders.errors import InputError
from moda_loaders.knowledge import sets
from moda_loaders.knowledge.build import build_graph
from moda_loaders.knowledge.registry import read_graph_file
from moda_loaders.knowledge.set_names import SetNames

SECTIONS = {"gmt": "gene_sets", "more": "gene_sets", "classes": "metabolite_classes"}
GMT = tsv(
    ("HALLMARK_DNA_REPAIR", "https://a/b", "AAA", "BBB", "NOSUCH", "SHARED"),
    ("GO:0000001", "cell cycle", 102, 103, "C11orf87"),
    ("Lonely", "", "AAA", "OLDA"),
)
GENE_SETS = {"DNA repair": {"AAA", "BBB"}, "Cell cycle": {"BBB", "CCC", "C11orf87"}}
METABOLITES = {
    "xrefs/table.tsv": tsv(
        ("name", "kegg_id", "hmdb_id", "chebi_id"),
        ("Citrate", "C00158", "HMDB0000094", 30769),
        ("Fumarate", "C00122", "HMDB0000134", 18012),
        ("Glycine", "C00037", "HMDB0000123", 15428),
        ("Taurine", "C00245", "HMDB0000251", 15891),
        ("Catechol", "C00090", "", ""),
        ("Phosphatidylcholine", "C00157", "", ""),
    )
}
CLASSES = tsv(
    ("PATHWAY SORTORDER", "BIOCHEMICAL", "SUPER PATHWAY", "SUB PATHWAY", "KEGG", "Group HMDB"),
    (1, "citric acid", "Small molecules", "TCA Cycle", "", ""),
    (2, "our peak 7", "Small molecules", "TCA cycle", "", "HMDB00134"),
    (3, "glycine", "Small molecules", "Other", "C00037", ""),
    (4, "taurine", "Small Molecules", "Other", "NA", ""),
    (5, "isocitrate of ours", "Small molecules", "TCA cycle", "", ""),
    (6, "X - 12345", "NA", "", "", ""),
    (7, "citrate", "", "TCA cycle", "C00158", ""),
)
CHEMICAL_CLASSES = {
    "Small molecules": {"Citrate", "Fumarate", "Glycine", "Taurine"},
    "TCA cycle": {"Citrate", "Fumarate"},
}


def members(graph, category):
    labels = graph.molecules.select(source="id", label=pl.when(kind="metabolite").then("name").otherwise("symbol"))
    rows = graph.relationships.filter(type="IN_PATHWAY").join(labels, on="source")
    named = rows.join(graph.pathways.filter(category=category), left_on="target", right_on="id")
    return {name: set(each) for name, each in named.group_by("name").agg("label").rows()}


def classes_of(folder, table, settings=""):
    path = graph_file(folder, METABOLITES)
    (folder / "classes.tsv").write_text(table)
    path.write_text(path.read_text() + f'metabolite_classes.ours = {{ path = "classes.tsv"{settings} }}\n')
    return members(build_graph(read_graph_file(path)), "chemical class")


def test_a_gmt_file_gives_sets_and_accounts_for_every_gene(tmp_path):
    graph = build(tmp_path, {"gmt/sets.v7.4.gmt.gz": gzip.compress(GMT.encode())}, SECTIONS)
    assert members(graph, "gene set") == GENE_SETS
    assert graph.pathways["source"].to_list() == ["gmt", "gmt"]
    told = graph.manifest["sources"]["gmt"]
    assert (told["version"], told["rows_read"], told["rows_kept"]) == ("7.4", 9, 5)
    assert told["rows_skipped"] == {"set of one molecule": 2, "unknown identifier": 1, "ambiguous": 1}


@pytest.mark.parametrize(
    "content",
    [
        GMT.replace("\n", "\t\tNA\r\n").encode("utf-16"),
        tsv(*([f'"{cell}"' for cell in line.split("\t")] for line in GMT.splitlines())),
        "# Our sets\tof\t2026\n\n" + GMT.replace("BBB", "BBB,1.0").replace("cell cycle", "cell\u00a0cycle") + GMT,
    ],
    ids=["padded by a spreadsheet", "quoted", "with a comment, weights and repeats"],
)
def test_a_gmt_file_as_other_programs_save_it(tmp_path, content):
    assert members(build(tmp_path, {"gmt/sets.gmt": content}, SECTIONS), "gene set") == GENE_SETS


def test_sets_of_one_name_stay_apart_within_and_between_sources(tmp_path):
    one, other = "up\t\tAAA\tBBB\n", "up\t\tAAA\tCCC\n"
    graph = build(tmp_path, {"gmt/a.gmt": one, "gmt/b.gmt": other, "more/a.gmt": one}, SECTIONS)
    assert graph.relationships.filter(type="IN_PATHWAY")["target"].unique_counts().to_list() == [2, 2, 2]
    assert graph.pathways["name"].to_list() == ["Up"] * 3


def test_a_set_that_is_too_large_is_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(sets, "LARGEST_SET", 2)
    graph = build(tmp_path, {"gmt/sets.gmt": GMT}, SECTIONS)
    assert graph.pathways["name"].to_list() == ["DNA repair"]
    assert graph.manifest["sources"]["gmt"]["rows_skipped"][sets.TOO_LARGE] == 3


@pytest.mark.parametrize(
    ("label", "description", "name"),
    [
        ("HALLMARK_OXIDATIVE_PHOSPHORYLATION", "http://a", "Oxidative phosphorylation"),
        ("HALLMARK_MYC_TARGETS_V1", "http://a", "MYC targets V1"),
        ("HALLMARK_E2F_TARGETS", "Targets of some factors", "E2F targets"),
        ("HALLMARK_IL6_JAK_SIGNALING_DN", "na", "IL6 JAK signaling down"),
        ("GOBP_MRNA_TRANSPORT_TO_SPINDLE_POLE", "https://a", "mRNA transport to spindle pole"),
        ("GO:0006096", "glycolytic process", "Glycolytic process"),
        ("GO:0006096", "NA", "GO:0006096"),
        ("hsa00010", "Glycolysis / Gluconeogenesis", "Glycolysis / Gluconeogenesis"),
        ("Glycolysis (GO:0006096)", "", "Glycolysis"),
        ("Glycolysis", "R-HSA-70171", "Glycolysis"),
        ("Urea cycle%WikiPathways_20240101%WP497%Homo sapiens", "https://a", "Urea cycle"),
    ],
)
def test_names_read_as_a_biologist_writes_them(label, description, name):
    genes = {"MYC": "MYC factor", "JAK2": "Janus kinase 2", "POLE": "polymerase", "SPC24": "spindle pole component"}
    table = pl.DataFrame({"symbol": genes.keys(), "name": genes.values(), "kind": "protein"})
    assert SetNames(table).of(label, description) == name


def test_hgncs_groups_are_gene_families(tmp_path):
    genes = tsv(
        ("hgnc_id", "symbol", "locus_type", "gene_group", "gene_group_id"),
        ("HGNC:1", "AAA", CODING, '"Kinases, small|Pumps"', '"7|8"'),
        ("HGNC:2", "BBB", CODING, "Kinases, small", 7),
        ("HGNC:3", "CCC", CODING, "", ""),
    )
    graph = build(tmp_path, {"hgnc/genes.txt": genes})
    assert members(graph, "gene family") == {"Kinases, small": {"AAA", "BBB"}}
    assert graph.pathways["id"].to_list() == ["set:hgnc:7"] and graph.manifest["sources"]["hgnc"]["rows_kept"] == 3


def test_every_level_of_a_class_table_gives_sets_and_no_molecule_changes(tmp_path):
    graph = build(tmp_path / "with", METABOLITES | {"classes/table.tsv": CLASSES, "gmt/sets.gmt": GMT}, SECTIONS)
    assert members(graph, "chemical class") == CHEMICAL_CLASSES
    assert graph.manifest["sources"]["classes"]["rows_skipped"] == {"no class": 1, "unknown identifier": 1}
    assert graph.molecules.equals(build(tmp_path / "without", METABOLITES).molecules)


@pytest.mark.parametrize(
    "rows",
    [
        [("glycine", "C00245", "")],
        [("glycine", "C00245", "HMDB0000251")],
        [("catechol sulfate", "C00090", "")],
        [(f"PC O-3{carbons}:1", "C00157", "") for carbons in range(4)],
    ],
    ids=["another's id", "two of another's ids", "the parent's id", "the class's id"],
)
def test_a_wrong_id_puts_no_molecule_in_a_class(tmp_path, rows):
    wrong = tsv(*((8, name, "", "TCA cycle", kegg, hmdb) for name, kegg, hmdb in rows))
    assert classes_of(tmp_path, CLASSES + wrong) == CHEMICAL_CLASSES


def test_bare_numbers_are_their_headings_ids_and_an_abbreviation_is_explained(tmp_path):
    table = "Our panel\n\nchebi_id,sub_class,main_class\n30769,TCA,Acids\n18012,TCA,Acids\n15428,Amino,Acids\n"
    assert classes_of(tmp_path, table) == {
        "Acids": {"Citrate", "Fumarate", "Glycine"},
        "TCA (Acids)": {"Citrate", "Fumarate"},
    }


def test_settings_choose_the_columns(tmp_path):
    table = tsv(
        ("Sample name", "Peak", "Code", "Sort", "Class"),
        ("taurine", "citrate", "", "Acids", "A"),
        ("glycine", "peak 2", "C00122", "Acids", "A"),
    )
    settings = ', name = "peak", ids = ["Code"], classes = ["Sort"]'
    assert classes_of(tmp_path, table, settings) == {"Acids": {"Citrate", "Fumarate"}}
    with pytest.raises(InputError, match="there is no column 'Srot'"):
        classes_of(tmp_path, table, ', classes = ["Srot"]')


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("gmt/a.gmt", GMT.replace("\t", ","), "a.gmt: no line holds a gene set.*separated by tabs"),
        ("gmt/a.gmt", "set\t\tActb\tTrp53\n", "a.gmt: .*mouse's.*'Actb'"),
        ("gmt/a.gmt", "\tsome\tAAA\tBBB\n", "'AAA' has no name"),
        ("gmt/a.gmt", "set\t\tXXX\tYYY\n", r"no usable rows \(2 unknown identifier\)"),
        ("classes/a.tsv", "name\tsort\ncitrate\tacid\n", r"a.tsv: none of the columns .*classes = \["),
        ("classes/a.tsv", "class\tpeak\nacid\tcitrate\n", "a.tsv: none of the columns .*name = "),
        ("hallmarks/a.gmt", GMT, r"move it under \[gene_sets\]"),
    ],
)
def test_a_bad_file_gets_one_message(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        build(tmp_path, {name: content}, SECTIONS)
