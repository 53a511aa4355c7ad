"""A mouse's features, through their human orthologues."""

import pandas as pd
import pytest
from source_files import CODING, HGNC, MIRBASE, mgi, tsv
from writing import build, mapping_of, resolver_of

from moda_graph.pipeline.mapping import map_mixed
from moda_loaders.errors import InputError
from moda_loaders.identifiers.orthologues import NO_ORTHOLOGUE, SEVERAL_ORTHOLOGUES, SHARED_ORTHOLOGUE
from moda_loaders.identifiers.resolver import AMBIGUOUS, UNKNOWN

HUMAN = {"TP53": "", "GPI": "", "PIGQ": "GPI1", "C5": "", "CLTC": "Hc", "ACTB": "", "VIM": "", "EGFR": "", "CCL2": "", "CCL13": "", "INS": "", "NKX2-1": "", "MET": "", "CA9": "", "KRT1": "", "C3": ""}  # fmt: skip
NUMBER = {symbol: number for number, symbol in enumerate(HUMAN, 11)}
MOUSE = {"Trp53": "TP53", "Gpi1": "GPI", "Hc": "C5", "Actb": "ACTB", "Vim": "VIM", "Egfr": "EGFR", "Ccl2": "CCL2 CCL13", "Ins1": "INS", "Ins2": "INS", "Nkx2-1": "NKX2-1", "Met": "MET", "Car9": "CA9", "Krt1": "KRT1", "C3": "C3"}  # fmt: skip
THREE = ["TP53", "GPI", "C5"]


@pytest.fixture(scope="module")
def resolver(tmp_path_factory):
    genes = ((f"HGNC:{n}", each, each, CODING, "Approved", HUMAN[each], "", 100 + n, f"ENSG{n:011}", f"P{n:05}", "", "") for each, n in NUMBER.items())  # fmt: skip
    families = ((each, n, *map(NUMBER.get, MOUSE[each].split())) for n, each in enumerate(MOUSE, 1))
    files = {
        "hgnc/genes.txt": HGNC + tsv(*genes),
        "mgi/homology.rpt": mgi(*families),
        "mirbase/hsa.gff3": MIRBASE,
        "kegg/list": tsv(("C00073", "L-Methionine"), ("C00041", "L-Alanine")),
    }
    return resolver_of(build(tmp_path_factory.mktemp("graph"), files))


def outcomes(mapping):
    return mapping["name"].fillna(mapping["reason"]).tolist()


@pytest.mark.parametrize(
    "columns",
    [
        {"gene": ["Trp53", "Gpi1", "Hc"]},
        {"gene": ["TRP53", "GPI1", "HC"]},
        {"entrez": [20001, 20002, 20003]},
        {"gene": ["MGI:1", "MGI:2", "MGI:3"]},
        {"Protein IDs": ["Q00001;A0A087WP24", "Q00002-2", "sp|Q00003|CO5_MOUSE"]},
        {"gene_id": [f"ENSMUSG0000000000{n}.4" for n in range(3)], "symbol": ["Trp53", "Gpi1", "Hc"]},
        {"gene": ["ENSMUSG00000000001_Trp53", "Gpi1_ENSMUSG00000000002", "Hc|20003"]},
    ],
    ids=str,
)
def test_a_mouse_is_recognised_by_any_identifier_and_takes_no_human_alias(resolver, columns):
    mapping = mapping_of(resolver, columns)
    assert outcomes(mapping) == THREE and set(mapping["species"]) == {"mouse"}
    assert mapping["matched_by"].str.endswith("(mouse orthologue)").all()


def test_only_one_to_one_orthologues_map_and_the_others_have_their_candidates(resolver):
    mapping = mapping_of(resolver, {"gene": ["Nkx2.1", "C3", "Ccl2", "Ins1", "Olda", "Vim", "KRT1"]})
    assert outcomes(mapping) == ["NKX2-1", "C3", SEVERAL_ORTHOLOGUES, SHARED_ORTHOLOGUE, NO_ORTHOLOGUE, "VIM", "not mouse"]  # fmt: skip
    assert mapping["candidates"].dropna().tolist() == ["hgnc:19 hgnc:20", "hgnc:21"]


def test_the_map_names_human_genes_and_no_alias(resolver):
    columns = {"gene": ["Ins1", "Ins2", "Trp53"]}
    assert outcomes(mapping_of(resolver, columns, map={"Ins2": "INS"})) == [SHARED_ORTHOLOGUE, "INS", "TP53"]
    with pytest.raises(InputError, match="'Gpi1', which names no one molecule"):
        mapping_of(resolver, columns, map={"Ins2": "Gpi1"})


@pytest.mark.parametrize(
    ("features", "given"),
    [
        (["1_at", "2_at", "3_at"], ["Trp53", "Gpi1", "Hc"]),
        ([f"ENSMUSG0000000000{n}" for n in range(3)], ["Trp53", "Gpi1", "Hc"]),
        (["Trp53", "Gpi1", "Hc"], THREE),
    ],
)
def test_an_id_table_may_give_mouse_genes_or_their_orthologues(resolver, features, given):
    table = pd.DataFrame({"feature": features, "symbol": given})
    mapping = mapping_of(resolver, {"id": features}, id_table=table)
    assert outcomes(mapping) == THREE and set(mapping["species"]) == {"mouse"}


def test_a_statement_settles_what_the_symbols_leave_open(resolver):
    capitals, cased = {"gene": ["ACTB", "VIM", "GPI1"]}, {"gene": ["Actb", "Vim", "Pigq", "Gpi1"]}
    assert outcomes(mapping_of(resolver, capitals))[2] == "PIGQ"
    assert mapping_of(resolver, capitals)["species"].isna().all()
    assert outcomes(mapping_of(resolver, capitals, species="mouse"))[2] == "GPI"
    assert outcomes(mapping_of(resolver, cased, species="human")) == ["ACTB", "VIM", "PIGQ", "not human"]


@pytest.mark.parametrize(
    ("columns", "species", "message"),
    [
        ({"gene": ["Actb", "Vim", "Egfr", "RT1-A1"]}, None, "human and mouse data only"),
        ({"gene": ["Actb", "Vim", "Egfr", "Tp53"]}, None, "not clearly a mouse's"),
        ({"gene": ["Actb", "Vim", "Egfr"], "entrez": [81822, 81818, 24329]}, None, "not clearly a mouse's"),
        ({"gene": ["Actb", "Vim", "Egfr"], "Organism": ["Rattus norvegicus"] * 3}, "mouse", "another species'"),
        ({"gene": ["Trp53", "Gpi1", "Hc", "TP53", "GPI", "C5"]}, None, "Set `species`"),
        ({"gene": ["Trp53", "Gpi1", "Hc"]}, "human", "are a mouse's; remove"),
        ({"gene": THREE}, "mouse", "are human; remove"),
        ({"gene": ["ENSMUSG00000000001", "ENSMUSG00000000002"]}, None, "column headed `symbol`"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_remedy(resolver, columns, species, message):
    with pytest.raises(InputError, match=message):
        mapping_of(resolver, columns, species=species)


def test_mouse_mirnas_need_a_table_of_their_human_equals(resolver):
    columns = {"mirna": ["mmu-miR-21a-5p", "mmu-miR-690"]}
    with pytest.raises(InputError, match=r"a mouse's miRNAs.*id_table"):
        mapping_of(resolver, columns, "mirna")
    table = pd.DataFrame({"mouse": ["mmu-miR-21a-5p"], "human": ["hsa-miR-21-5p"]})
    assert outcomes(mapping_of(resolver, columns, "mirna", id_table=table)) == ["hsa-miR-21-5p", NO_ORTHOLOGUE]


@pytest.mark.parametrize(
    ("entries", "species", "expected", "read_as"),
    [
        (["Trp53", "Hc", "Met", "Ccl2", "INS"], None, ["TP53", "C5", "MET", SEVERAL_ORTHOLOGUES, "INS"], "mouse"),
        (["Gpi1", "Met", "Ala"], None, ["GPI", "L-Methionine", "L-Alanine"], "mouse"),
        (["ACTB", "VIM", "Gpi1"], None, ["ACTB", "VIM", "GPI"], None),
        (["Ccl2"], None, ["CCL2"], None),
        (["GPI1"], "mouse", ["GPI"], "mouse"),
        (["C00041"], "mouse", ["L-Alanine"], "mouse"),
    ],
)
def test_a_list_takes_mouse_genes(resolver, entries, species, expected, read_as):
    mapping = map_mixed(resolver, entries, species=species)
    assert outcomes(mapping) == expected and set(mapping["species"].dropna()) == {read_as} - {None}


def test_human_names_with_the_dots_of_r_and_probes_of_several_mirnas(resolver):
    assert outcomes(mapping_of(resolver, {"gene": ["NKX2.1", "TP53", "TP53.1"]})) == ["NKX2-1", "TP53", UNKNOWN]
    names = ["hsa.miR.21.5p", "hsa-miR-21-5p/21-3p", "hsa-miR-21-5p+hsa-miR-21-3p", "hsa-miR-21-5p/999-5p"]
    mapping = mapping_of(resolver, {"mirna": names}, "mirna")
    assert outcomes(mapping) == ["hsa-miR-21-5p", *[AMBIGUOUS] * 3]
    assert mapping["candidates"][1:].str.count("mirbase:").tolist() == [2, 2, 1]


def test_of_several_paralogues_only_the_human_genes_namesake_maps(tmp_path):
    genes = (("HGNC:11", "H11", "a gene", CODING, "Approved", "", "", 111, "ENSG00000000011", "P00011", "", ""),)
    files = {"hgnc/genes.txt": HGNC + tsv(*genes), "mgi/homology.rpt": mgi(("h11", 1, 11), ("Hl11", 2, 11))}
    mapping = mapping_of(resolver_of(build(tmp_path, files)), {"gene": ["MGI:1", "MGI:2"]})
    assert outcomes(mapping) == ["H11", SHARED_ORTHOLOGUE]
