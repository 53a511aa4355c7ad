import gzip
import html

import pytest
from source_files import MIRBASE, tsv
from writing import EDGE_HEADER, build, ids_of, links_of

from moda_loaders.errors import InputError

HURI = tsv(*(("ENSG0000000000" + a, "ENSG0000000000" + b) for a, b in ("21", "12", "33", "19")))
TRRUST = tsv(
    ("AAA", "BBB", "Activation", "12;7"),
    ("OLDA", "BBB", "Repression", "7;30"),
    ("BBB", "AAA", "Repression", "5"),
    ("BBB", "AAA", "Unknown", "6"),
    ("AAA", "7-Sep", "Unknown", "1"),
)
EDGES = tsv(
    (*EDGE_HEADER, "confidence"),
    (102, "OLDA", "protein", "gene", "interacts_with", 0.4),
    ("AAA", "BBB", "Protein", "protein", "INTERACTS_WITH", 0.9),
    ("hsa-miR-21-5p", "CCC", "mirna", "gene", "targets", ""),
    ("AAA", "HMDB00062", "protein", "metabolite", "acts_on", ""),
)
FILES = {"huri/HuRI.tsv": HURI, "trrust/human.tsv": TRRUST, "edges/list.tsv": EDGES, "mirbase/hsa.gff3": MIRBASE}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build(tmp_path_factory.mktemp("graph"), FILES)


def test_an_interaction_is_stored_once_with_all_its_sources(graph):
    assert links_of(graph, "huri", "sources", "confidence") == {
        ("AAA", "INTERACTS_WITH", "BBB", ("edges", "huri"), 0.9)
    }


def test_regulation_keeps_its_direction_and_a_disputed_sign_is_zero(graph):
    assert links_of(graph, "trrust", "sign", "pubmed") == {
        ("AAA", "REGULATES", "BBB", 0, (7, 12, 30)),
        ("BBB", "REGULATES", "AAA", -1, (5, 6)),
    }


def test_hgnc_gives_kinds_bands_and_full_ec_numbers(graph):
    genes = graph.molecules.filter(graph.molecules["id"].is_in(["hgnc:1", "hgnc:4"]))
    assert genes.select("name", "kind", "band").rows() == [
        ("first, with a comma", "protein", "11p14.2"),
        ("fourth", "gene", None),
    ]
    assert links_of(graph, "hgnc") == {("AAA", "HAS_ACTIVITY", "1.14.11.1"), ("BBB", "HAS_ACTIVITY", "2.3.1.21")}


def test_hgncs_custom_download_gives_the_same_genes(tmp_path):
    custom = tsv(
        ("HGNC ID", "Approved symbol", "Approved name", "Status", "Previous symbols", "Locus type", "Enzyme IDs"),
        (
            "HGNC:1",
            "AAA",
            'a "quoted" name',
            "Approved",
            "OLDA, OLDER",
            "gene with protein product",
            "1.1.1.1, 2.2.2.2",
        ),
        ("HGNC:6", "MOVED", "symbol withdrawn, see [HGNC:1](/report/HGNC:1)", "Symbol Withdrawn", "", "unknown", ""),
        ("HGNC:7", "GONE", "entry withdrawn", "Entry Withdrawn", "", "unknown", ""),
    )
    graph = build(tmp_path, {"hgnc/genes.txt": custom})
    assert ids_of(graph, "gene", "OLDER", "MOVED", "GONE") == ["hgnc:1", "hgnc:1", None]
    assert graph.molecules["name"].to_list() == ["EC 1.1.1.1", "EC 2.2.2.2", 'a "quoted" name']


def test_mirbase_files_wrapped_in_html_are_read(tmp_path):
    mature = "1\thsa-miR-21-5p\thsa-miR-21\tMIMAT0000076\n"
    files = {
        name: "<p>" + html.escape(text).replace("\n", "<br>") + "</p>"
        for name, text in [("mirbase/gff", MIRBASE), ("mirbase/mature", mature)]
    }
    graph = build(tmp_path, files)
    assert ids_of(graph, "mirna", "hsa-miR-21") == ["mirbase:MIMAT0000076"]
    assert (graph.manifest["molecules"]["mirna"], graph.manifest["sources"]["mirbase"]["version"]) == (3, "22")


def test_degree_counts_neighbours_once_and_leaves_out_mirna_targeting(graph):
    degrees = dict(graph.molecules.select("symbol", "degree").rows())
    assert (degrees["AAA"], degrees["CCC"], degrees["hsa-miR-21-5p"]) == (3, 0, 0)


def test_every_row_is_accounted_for(graph):
    huri, trrust = (graph.manifest["sources"][key] for key in ("huri", "trrust"))
    assert (huri["rows_read"], huri["rows_kept"]) == (4, 2)
    assert huri["rows_skipped"] == {"links a molecule to itself": 1, "unknown identifier": 1}
    assert trrust["rows_skipped"] == {"spreadsheet date": 1}


def test_the_fingerprint_follows_the_content_alone(graph, tmp_path):
    reordered = "".join(reversed(TRRUST.splitlines(keepends=True)))
    same = build(tmp_path, FILES | {"trrust/human.tsv": gzip.compress(reordered.encode())})
    other = build(tmp_path, FILES | {"trrust/human.tsv": TRRUST.replace("\t5\n", "\t55\n")})
    assert graph.manifest["fingerprint"] == same.manifest["fingerprint"] != other.manifest["fingerprint"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("huri/a.zip", "<!DOCTYPE html><html>Just a moment</html>", "web page"),
        ("huri/a.gz", gzip.compress(HURI.encode() * 50)[:-20], "cut short"),
        ("huri/a.tsv", "", "empty"),
        ("huri/a.tsv", "ENSMUSG00000000001\tENSMUSG00000000002\n", "no usable rows"),
        ("trrust/a.tsv", "Aaa\tBbb\tActivation\t1\n", "1 not human"),
        ("trrust/a.tsv", HURI, "lacks column 3"),
        ("mirbase/a.gff3", MIRBASE.replace("hsa-", "mmu-"), "not human"),
        ("edges/a.tsv", tsv(EDGE_HEADER[:4], ("AAA", "BBB", "gene", "gene")), "no column 'relation'"),
        ("edges/a.tsv", tsv(EDGE_HEADER, ("AAA", "BBB", "gene", "gene", "regulate")), "did you mean 'REGULATES'"),
        ("edges/a.tsv", tsv(EDGE_HEADER, ("C00001", "BBB", "metabolite", "gene", "acts_on")), "swap"),
        ("edges/a.tsv", EDGES.replace("0.9", "900"), "between 0 and 1"),
        ("xrefs/a.tsv", "name\tmass\nwater\t18\n", "no column holds metabolite identifiers"),
    ],
)
def test_a_bad_file_gives_one_message_naming_its_source(tmp_path, name, content, message):
    with pytest.raises(InputError, match=rf"^Source '{name.partition('/')[0]}': .*{message}"):
        build(tmp_path, {name: content})
