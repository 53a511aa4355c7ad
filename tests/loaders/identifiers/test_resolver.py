import pytest
from source_files import MIRBASE, tsv
from writing import build, ids_of, resolver_of

FIVE_PRIME, THREE_PRIME, LET7 = "mirbase:MIMAT0000076", "mirbase:MIMAT0004494", "mirbase:MIMAT0000062"


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    xrefs = tsv(
        ("name", "kegg_id", "hmdb_id", "chebi_id", "pubchem_id", "synonyms"),
        ("L-Lactic acid", "C00186", "HMDB0000190", 422, 107689, "Sarcolactic acid; Both"),
        ("alpha-Ketoglutarate", "C00026", "", "", "", "Both"),
    )
    files = {
        "mirbase/hsa.gff3": MIRBASE,
        "mirbase/aliases.txt": "MI0000001\tcel-let-7;\nMIMAT0000076\thsa-miR-21;hsa-miR-21-5p;\nMIMAT0004494\thsa-miR-21*;\n",
        "hgnc/withdrawn.txt": tsv(
            ("HGNC_ID", "STATUS", "WITHDRAWN_SYMBOL", "MERGED_INTO_REPORT(S) (i.e HGNC_ID|SYMBOL|STATUS)"),
            ("HGNC:7", "Merged/Split", "MERGED", "HGNC:1|AAA|Approved"),
            ("HGNC:8", "Merged/Split", "SPLIT", "HGNC:1|AAA|Approved, HGNC:2|BBB|Approved"),
        ),
        "kegg/compounds": tsv(
            ("C00186", "(S)-Lactate; L-Lactate"), ("C00026", "2-Oxoglutarate; alpha-Ketoglutaric acid")
        ),
        "xrefs/table.tsv": xrefs,
    }
    return build(tmp_path_factory.mktemp("graph"), files)


def test_a_gene_is_found_by_every_kind_of_identifier(graph):
    values = (
        "AAA",
        " aaa ",
        "OLDA",
        "ONLYA",
        "MERGED",
        "HGNC:1",
        "HGNC:7",
        "101",
        "101.0",
        "ENSG00000000001.15",
        "P00001-2",
    )
    assert ids_of(graph, "gene", *values) == ["hgnc:1"] * len(values)


def test_a_current_symbol_outranks_another_genes_previous_one(graph):
    assert ids_of(graph, "gene", "CCC", "c11ORF87") == ["hgnc:3", "hgnc:4"]


@pytest.mark.parametrize(
    ("value", "reason", "candidates"),
    [
        ("SHARED", "ambiguous", ["hgnc:1", "hgnc:2"]),
        ("SPLIT", "ambiguous", ["hgnc:1", "hgnc:2"]),
        ("P99999", "ambiguous", ["hgnc:2", "hgnc:3"]),
        ("1-Mar", "spreadsheet date", None),
        ("2024-09-02 00:00:00", "spreadsheet date", None),
        ("ENSG00000000001.5_PAR_Y", "unknown identifier", None),
        ("555", "unknown identifier", None),
        ("", "unknown identifier", None),
    ],
)
def test_a_doubtful_gene_is_reported_and_never_guessed(graph, value, reason, candidates):
    assert resolver_of(graph).resolve([value], "gene").rows() == [(value, None, reason, candidates)]


def test_a_metabolite_is_found_by_every_kind_of_identifier(graph):
    values = ("cpd:C00186", "HMDB00190", "hmdb0000190", "CHEBI:422", "CID107689", "l-lactate", "Sarcolactate*")
    assert ids_of(graph, "metabolite", *values) == ["kegg.compound:C00186"] * len(values)
    assert ids_of(graph, "metabolite", "\u03b1-ketoglutarate", "Both", "422") == ["kegg.compound:C00026", None, None]


def test_a_precursors_data_reach_all_its_mature_forms(graph):
    answers = resolver_of(graph).resolve(
        ["hsa-mir-21", "MI0000077", "hsa-let-7a-1", "hsa-let-7a-2"], "mirna", measured=True
    )
    assert dict(answers.group_by("value").agg("id").rows()) == {
        "hsa-mir-21": [FIVE_PRIME, THREE_PRIME],
        "MI0000077": [FIVE_PRIME, THREE_PRIME],
        "hsa-let-7a-1": [LET7],
        "hsa-let-7a-2": [LET7],
    }


def test_letter_case_tells_a_former_mature_name_from_a_precursor(graph):
    found = ids_of(
        graph, "mirna", "hsa-miR-21", "hsa-miR-21*", "miR-21-3p", "hsa-mir-21-5p", "hsa-mir-21", "mmu-miR-21-5p"
    )
    assert found == [FIVE_PRIME, THREE_PRIME, THREE_PRIME, FIVE_PRIME, None, None]


def test_mixed_identifiers_are_told_apart_by_their_form(graph):
    answers = resolver_of(graph).resolve_mixed(
        ["AAA", "C00186", "hsa-let-7a-1", "1.14.11.1", "2-oxoglutarate", "nothing"]
    )
    assert set(answers["id"]) == {"hgnc:1", "kegg.compound:C00186", LET7, "ec:1.14.11.1", "kegg.compound:C00026", None}
