import pandas as pd
import pytest
from source_files import tsv
from writing import EDGE_HEADER, build, resolver_of

from moda_loaders.errors import InputError
from moda_loaders.omics.annotations import feature_columns
from moda_loaders.omics.features import identify
from moda_loaders.omics.inputs import open_table
from moda_loaders.omics.results import read_results
from moda_loaders.omics.study_file import Identifiers, Results

L_THREONINE = "kegg.compound:C00188"


@pytest.fixture(scope="module")
def resolver(tmp_path_factory):
    files = {
        "kegg/list": tsv(
            ("C00188", "L-Threonine"),
            ("C00820", "D-Threonine"),
            ("C00550", "Sphingomyelin"),
            ("C00001", "(R)-Both"),
            ("C00002", "(S)-Both"),
        ),
        "xrefs/table": tsv(("name", "kegg_id", "chebi_id"), ("L-Threonine", "C00188", 16857)),
        "edges/list": tsv(
            EDGE_HEADER, *(("AAA", each, "gene", "metabolite", "acts_on") for each in ("C00188", "C00001", "C00002"))
        ),
    }
    return resolver_of(build(tmp_path_factory.mktemp("graph"), files))


def found(resolver, columns, family="gene", **settings):
    settings = Identifiers(**settings)
    features = feature_columns(open_table(pd.DataFrame(columns).astype(str), "test"), settings)
    mapping = identify(features, settings, family, resolver, "test")
    return mapping["id"].fillna(mapping["reason"]).tolist()


def test_ids_outrank_names_and_other_numbers_are_never_taken_for_ids(resolver):
    columns = {"Hugo_Symbol": ["SHARED", "CCC", "NONE1"], "Length": [101, 101, 101], "Entrez_Gene_Id": [102, 0, 0]}
    assert found(resolver, columns) == ["hgnc:2", "hgnc:3", "unknown identifier"]
    assert found(resolver, columns, features="Hugo_Symbol")[0] == "ambiguous"


def test_a_name_that_starts_like_a_decimal_is_still_a_name(resolver):
    assert (
        found(
            resolver, {"peak": ["1,5-anhydroglucitol", "L-Threonine"], "class": ["sugar", "amino acid"]}, "metabolite"
        )[1]
        == L_THREONINE
    )


def test_a_list_of_ids_counts_only_if_they_agree(resolver):
    labels = ["AAA|101", "?|102", "sp|P00001|X_HUMAN;tr|Q00000|Y_HUMAN", "P00001;P00002", "AAA /// BBB"]
    assert found(resolver, {"id": labels}) == ["hgnc:1", "hgnc:2", "hgnc:1", "ambiguous", "ambiguous"]


def test_probe_numbers_are_not_entrez_ids(resolver):
    probes = {"ID_REF": [101, 102]}
    assert set(found(resolver, probes)) == {"a bare number, of no stated database"}
    assert found(resolver, probes, id_table=pd.DataFrame({"ID": ["102", "101"], "Gene Symbol": ["CCC", "BBB"]})) == [
        "hgnc:2",
        "hgnc:3",
    ]


def test_a_metabolites_bare_number_needs_its_database_named(resolver):
    assert found(resolver, {"x": [16857]}, "metabolite") == ["a bare number, of no stated database"]
    assert found(resolver, {"x": [16857]}, "metabolite", numbers_are="ChEBI") == [L_THREONINE]


def test_a_plain_name_means_the_one_connected_hand(resolver):
    names = [
        "threonine",
        "Threonine (Thr)*",
        "D-threonine",
        "d8-threonine",
        "both",
        "sphingomyelin (d18:1/16:0)",
        "threonine (or homoserine)",
    ]
    assert found(resolver, {"name": names}, "metabolite") == [
        L_THREONINE,
        L_THREONINE,
        "kegg.compound:C00820",
        *["unknown identifier"] * 2,
        "kegg.compound:C00550",  # its class
        "unknown identifier",
    ]


def test_the_studys_map_outranks_its_id_table_which_outranks_the_name(resolver):
    table = pd.DataFrame({"mine": ["aaa", "BBB"], "theirs": ["CCC", "CCC"]})
    ids = found(resolver, {"gene": ["AAA", "BBB", "CCC", "OLDA"]}, id_table=table, map={"BBB": "104", "ccc": ""})
    assert ids == ["hgnc:3", "hgnc:4", "left out by the study file", "hgnc:1"]


@pytest.mark.parametrize(
    ("labels", "settings", "message"),
    [
        (["cg00095526", "cg00174500"], {}, "methylation"),
        (["AAA_S12", "BBB_T7"], {}, "phosphosites"),
        (["AAA", "Akt", "Akt_pS473", "53BP1"], {}, "antibody names"),
        (["Aaa", "0610007P14Rik"], {}, "not human"),
        (["AAA"], {"map": {"AAB": "101"}}, "'AAB', which is not a feature; did you mean 'AAA'"),
        (["AAA"], {"map": {"AAA": "SHARED"}}, "names no one molecule"),
    ],
)
def test_what_cannot_be_mapped_soundly_is_refused_by_name(resolver, labels, settings, message):
    with pytest.raises(InputError, match=message):
        found(resolver, {"feature": labels}, **settings)


@pytest.mark.parametrize(
    "headings", [("log2FoldChange", "pvalue", "padj"), ("logFC", "P.Value", "adj.P.Val"), ("logFC", "PValue", "FDR")]
)
def test_a_table_of_results_is_read_and_filtering_is_noticed(headings):
    table = pd.DataFrame(
        [(n / 20 - 2.5, (n + 1) / 100, 1) for n in range(100)], [f"G{n:02}" for n in range(100)], headings
    )
    whole, significant, large = (
        read_results(each, "test", Results(file=each))[0]
        for each in (table, table[:25], table[table.iloc[:, 0].abs() > 1])
    )
    assert whole.statistics.to_numpy().tolist() == table.to_numpy().tolist() and whole.features["feature"][0] == "G00"
    assert whole.filtered is None and significant.filtered and "fold change" in large.filtered
