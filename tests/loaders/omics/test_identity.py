"""Which molecule a feature becomes: its columns weighed together, its name read whole, and its species."""

import pandas as pd
import pytest
from source_files import tsv
from writing import EDGE_HEADER, build, mapping_of, resolver_of

from moda_graph.pipeline.mapping import map_mixed
from moda_loaders.errors import InputError
from moda_loaders.omics.evidence import CONFLICT
from moda_loaders.omics.features import identify
from moda_loaders.omics.lipid_classes import NO_CLASS_MOLECULE
from moda_loaders.omics.matrix import read_omics
from moda_loaders.omics.results import read_results
from moda_loaders.omics.study_file import Identifiers, Omic, Results, Samples

COMPOUNDS = {
    "C00041": "L-Alanine",
    "C00133": "D-Alanine; D-Ala",
    "C00099": "beta-Alanine",
    "C00327": "L-Citrulline",
    "C00158": "Citrate",
    "C00073": "L-Methionine",
    "C02989": "L-Methionine S-oxide",
    "C00078": "L-Tryptophan",
    "C00186": "(S)-Lactate; L-Lactate",
    "C00256": "(R)-Lactate; D-Lactate",
    "C00051": "Glutathione; GSH",
    "C00127": "Glutathione disulfide; GSSG",
    "C00003": "NAD+",
    "C00318": "L-Carnitine",
    "C02571": "O-Acetylcarnitine",
    "C02990": "L-Palmitoylcarnitine",
    "C00033": "Acetate",
    "C00249": "Hexadecanoic acid",
    "C06428": "Eicosapentaenoic acid",
    "C06429": "Docosahexaenoic acid",
    "C16513": "Docosapentaenoic acid",
    "C16526": "Icosenoic acid",
    "C01227": "Dehydroepiandrosterone; DHA",
    "C05122": "Taurocholate",
    "C11150": "Trichloroacetate; TCA",
    "C00007": "Oxygen; O2",
    "C01181": "4-Trimethylammoniobutanoate",
    "C05543": "3-Dehydroxycarnitine",
    "C00157": "Phosphatidylcholine",
    "C05607": "Phenyllactate",
    "C18706": "Butylamine; 2-AB",
}
UNKNOWN, AMBIGUOUS = "unknown identifier", "ambiguous"


@pytest.fixture(scope="module")
def resolver(tmp_path_factory):
    table = tsv(
        ("hmdb_id", "name", "kegg_id", "pubchem_id", "synonyms"),
        ("HMDB0001310", "D-Alanine", "C00133", "", "Ala; DL-Alanine; Alanine"),
        ("HMDB0006831", "3-Dehydroxycarnitine", "C05543", 725, "Deoxycarnitine"),
        ("HMDB0007972", "PC(16:0/18:1(9Z))", "C00157", "", ""),
        ("HMDB0000564", "PC(16:0/16:0)", "C00157", "", ""),
        ("HMDB0002759", "Androsterone sulfate", "", "", "Epiandrosterone sulfate; XYZ"),
        ("HMDB0001976", "Osbond acid", "", "", ""),
    )
    linked = (each for each in COMPOUNDS if each not in ("C05543", "C18706"))
    files = {
        "kegg/list": tsv(*COMPOUNDS.items()),
        "xrefs/table": table,
        "edges/list": tsv(EDGE_HEADER, *(("AAA", each, "gene", "metabolite", "acts_on") for each in linked)),
    }
    return resolver_of(build(tmp_path_factory.mktemp("graph"), files))


def outcomes(resolver, columns, family="gene", **settings):
    """A lipid that is a molecule of its own has its class in a second row."""
    mapping = mapping_of(resolver, columns, family, **settings).drop_duplicates("position")
    return mapping["id"].str.replace(r"^(kegg.compound|hmdb):", "", regex=True).fillna(mapping["reason"]).tolist()


@pytest.mark.parametrize(
    "panel",
    [
        {"Ala": "C00041", "DHA": "C06429", "EPA": "C06428", "TCA": "C05122", "C16": "C02990", "C0": "C00318", "C2": "C02571"},
        {"ALA": "C00041", "MET": "C00073", "Cit": "C00327"},
        {"DHA": AMBIGUOUS, "ALA": AMBIGUOUS, "XYZ": AMBIGUOUS, "2AB": AMBIGUOUS},
        {"Cit": "C00158", "Fum": UNKNOWN, "Mal": UNKNOWN},
        {"C2": "C00033", "iC4": UNKNOWN, "iC5": UNKNOWN},
        {"C16:0": "C00249", "EPA": "C06428"},
        {"C16:0": "C02990", "C0": "C00318", "C2": "C02571"},
    ],
    ids=" ".join,
)  # fmt: skip
def test_an_abbreviation_is_read_by_the_panel_that_it_stands_in(resolver, panel):
    assert outcomes(resolver, {"name": list(panel)}, "metabolite") == list(panel.values())


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Glutathione (reduced)", "C00051"),
        ("Glutathione (oxidized)", "C00127"),
        ("Glutathione(oxidised)", "C00127"),
        ("glutathione, reduced (GSH)", "C00051"),
        ("Glutathione (GSSG)", AMBIGUOUS),
        ("nicotinamide adenine dinucleotide (NAD+)", "C00003"),
        ("Carnitine (C16:0)", "C02990"),
        ("Carnitine (C17:0)", NO_CLASS_MOLECULE),
        ("palmitoylcarnitine (C16)", "C02990"),
        ("palmitate (16:0)", "C00249"),
        ("palmitate (16:1)", UNKNOWN),
        ("L-(+)-Lactic acid", "C00186"),
        ("Alanine (beta)", "C00099"),
        ("Lactate (D)", "C00256"),
        ("Lactate (neg)", "C00186"),
        ("Methionine (sulfoxide)", "C02989"),
        ("Methionine (sulfone)", UNKNOWN),
        ("Tryptophan (d5)", UNKNOWN),
        ("Tryptophan (IS)", UNKNOWN),
        ("Tryptophan (1-methyl)", UNKNOWN),
        ("phenyllactate (PLA)*", "C05607"),
        ("DL-Alanine", "C00041"),
        ("D,L-Lactic acid", "C00186"),
        ("D-Alanine", "C00133"),
        ("docosahexaenoate (DHA; 22:6n3)", "C06429"),
        ("docosapentaenoate (n3 DPA; 22:5n3)", "C16513"),
        ("docosapentaenoate (n6 DPA; 22:5n6)", "HMDB0001976"),
        ("eicosenoate (20:1n9 or 11)", "C16526"),
        ("eicosenoate (20:1n7)", UNKNOWN),
        ("1-palmitoyl-2-oleoyl-GPC (16:0/18:1)", "HMDB0007972"),
        ("phosphatidylcholine (16:0/18:1)", UNKNOWN),
        ("Citrate  (spectral match)", "C00158"),
        ("epiandrosterone sulfate", UNKNOWN),
        ("FA 16:0", "C00249"),
        ("FA 16:0;O", NO_CLASS_MOLECULE),
        ("SM 34:1;O2", NO_CLASS_MOLECULE),
        ("Citrate;Isocitrate", AMBIGUOUS),
    ],
)
def test_no_part_of_a_name_that_changes_the_molecule_is_dropped(resolver, name, expected):
    assert outcomes(resolver, {"name": [name]}, "metabolite") == [expected]


@pytest.mark.parametrize("heading", ["Unnamed: 0", "Protein Group", "ID", "gene_id"])
@pytest.mark.parametrize("names", ["Gene", "my column"])
def test_numbers_that_contradict_the_genes_are_not_entrez_ids(resolver, heading, names):
    found = outcomes(resolver, {heading: [102, 103, 101, 104], names: ["AAA", "BBB", "CCC", "NONE1"]})
    if (heading, names) == ("gene_id", "my column"):
        assert found == ["hgnc:2", "hgnc:3", "hgnc:1", "hgnc:4"]  # a stated database, and nothing against it
    else:
        assert found == ["hgnc:1", "hgnc:2", "hgnc:3", UNKNOWN]


def test_numbers_that_agree_with_the_genes_fill_their_gaps_but_overrule_none(resolver):
    columns = {"x": [101, 102, 103, 104, 101], "symbol": ["AAA", "BBB", "CCC", "NONE1", "BBB"]}
    assert outcomes(resolver, columns) == ["hgnc:1", "hgnc:2", "hgnc:3", "hgnc:4", "hgnc:2"]


def test_row_numbers_in_files_of_values_and_of_results_name_no_gene(resolver, tmp_path):
    (tmp_path / "values.csv").write_text(",Gene,a,b\n102,AAA,1.5,2.5\n104,BBB,3.5,4.5\n")
    (tmp_path / "results.csv").write_text(",gene,log2FoldChange,pvalue,padj\n102,AAA,2,0.1,0.2\n104,BBB,-1,0.3,0.3\n")
    samples = Samples(file=pd.DataFrame({"sample": ["a", "b"], "group": ["x", "y"]}), contrasts=[["x", "y"]])
    matrix = read_omics(samples, {"mrna": Omic(file=tmp_path / "values.csv", scale="log2")})[1]["mrna"]
    (results,) = read_results(tmp_path / "results.csv", "mrna", Results(file=tmp_path / "results.csv"))
    for features in (matrix.features, results.features):
        assert identify(features, Identifiers(), "gene", resolver, "test")["name"].tolist() == ["AAA", "BBB"]


def test_a_column_of_ids_counts_however_few_features_have_one(resolver, tmp_path):
    rows = [",,,CLIENT IDENTIFIER,1,2", ",,,TISSUE TYPE,x,y", "SORTORDER,BIOCHEMICAL NAME,COMP ID,KEGG,a,b"]
    rows += ["40,our own name,37823,C00051,1857,1735", *(f",X - {n},{n},,662,516" for n in range(11000, 11009))]
    (tmp_path / "values.csv").write_text("\n".join(rows))
    samples = Samples(group="TISSUE TYPE", contrasts=[["x", "y"]])
    matrix = read_omics(samples, {"metabolite": Omic(file=tmp_path / "values.csv", scale="linear")})[1]["metabolite"]
    found = identify(matrix.features, Identifiers(), "metabolite", resolver, "test").dropna(subset="id")
    assert found[["feature", "name", "matched_by"]].to_numpy().tolist() == [["our own name", "Glutathione", "KEGG"]]


def test_agreement_wins_and_the_mapping_says_whose(resolver):
    columns = {"name": ["deoxycarnitine"], "PUBCHEM": [725], "KEGG": ["C01181"], "HMDB": ["HMDB01161"]}
    (row,) = mapping_of(resolver, columns, "metabolite").itertuples()
    assert (row.id, row.name, row.matched_by) == ("kegg.compound:C01181", "gamma-butyrobetaine", "HMDB, KEGG, name")


def test_a_real_conflict_is_reported_with_its_candidates(resolver):
    mapping = mapping_of(resolver, {"symbol": ["AAA", "OLDA"], "ensembl": ["ENSG00000000002", "ENSG00000000001"]})
    assert (mapping["reason"][0], mapping["candidates"][0]) == (CONFLICT, "hgnc:1 hgnc:2")
    assert mapping["id"][1] == "hgnc:1"


def test_a_plain_name_outweighs_the_id_of_its_mirror_image_and_a_species_that_of_its_class(resolver):
    columns = {"name": ["alanine", "L-alanine", "PC(16:0/16:0)", "PC(16:0/18:1(9Z))"], "KEGG": ["C00133"] + ["C00256"] + ["C00157"] * 2}  # fmt: skip
    assert outcomes(resolver, columns, "metabolite") == ["C00041", CONFLICT, "HMDB0000564", "HMDB0007972"]


@pytest.mark.parametrize(
    ("column", "human", "foreign", "reason"),
    [
        ("Protein", "sp|P00001|AAA_HUMAN", "sp|P02769|BBB_BOVIN", "not human"),
        ("Protein", "sp|P00001|AAA_HUMAN", "contam_sp|P00002|BBB_HUMAN", "a decoy or contaminant"),
        ("Protein", "P00001", "CON__P02769", "a decoy or contaminant"),
        ("Accession", "P00001", "P02769", "an accession that no human gene has"),
        ("Entry Name", "AAA_HUMAN", "BBB_XENLA", "not human"),
        ("Organism", "Homo sapiens", "Bos taurus", "not human"),
        ("Description", "A OS=Homo sapiens OX=9606", "B OS=Sus scrofa OX=9823", "not human"),
    ],
)
def test_another_species_protein_does_not_pass_by_its_gene(resolver, column, human, foreign, reason):
    assert outcomes(resolver, {"Gene": ["AAA", "BBB"], column: [human, foreign]}) == ["hgnc:1", reason]


@pytest.mark.parametrize(
    "columns",
    [
        {"gene": ["Aaa", "Bbb", "Olda", "C3"]},
        {"gene": ["AAA", "BBB", "0610007P14RIK"]},
        {"gene": ["AAA", "BBB", "TRP53", "H2-K1"]},
        {"gene": ["AAA", "BBB"], "ensembl": ["ENSMUSG00000000001", "ENSMUSG00000000002"]},
    ],
)
def test_a_mouse_is_refused_on_a_graph_without_orthologues(resolver, columns):
    with pytest.raises(InputError, match=r"^test: these are not human features.*moda fetch mgi"):
        mapping_of(resolver, columns)


def test_a_mouse_symbol_among_human_ones_needs_a_human_id(resolver):
    assert outcomes(resolver, {"gene": ["AAA", "BBB", "Ccc"]})[2] == "not human"
    assert outcomes(resolver, {"gene": ["Aaa", "Bbb"], "entrez": [101, 102]}) == ["hgnc:1", "hgnc:2"]


def test_a_list_of_mouse_genes_is_refused_but_one_may_be_typed_in_any_case(resolver):
    with pytest.raises(InputError, match="not human"):
        map_mixed(resolver, ["Aaa", "Bbb", "Ccc", "C00041"])
    assert map_mixed(resolver, ["Aaa", "Met"])["name"].tolist() == ["AAA", "L-Methionine"]


def test_a_name_chooses_between_the_l_and_d_forms_in_its_id_table(resolver):
    names = ["alanine", "D-Alanine", "our peak"]
    table = pd.DataFrame({"name": names, "KEGG": "C00041", "KEGG.2": "C00133"})
    assert outcomes(resolver, {"name": names}, "metabolite", id_table=table) == ["C00041", "C00133", CONFLICT]


def test_an_id_that_is_joined_to_its_symbol(resolver):
    names = ["ENSG00000000001.17_3", "ENSG00000000002_BBB", "CCC_ENSG00000000003", "AAA (101)", "AAA (102)"]
    assert outcomes(resolver, {"id": names}) == ["hgnc:1", "hgnc:2", "hgnc:3", "hgnc:1", AMBIGUOUS]
