"""DrugCentral's rows become one statement per drug and gene, and change nothing else in a graph."""

import csv
import gzip

import polars as pl
import pytest
from source_files import HURI, drug, drugcentral
from writing import build

from moda_loaders.errors import InputError
from moda_loaders.knowledge.build import build_graph
from moda_loaders.knowledge.registry import read_graph_file


def built(folder, *rows):
    return build(folder, {"huri/HuRI.tsv": HURI, "drugcentral/drugs.tsv": drugcentral(*rows)})


def test_each_row_is_kept_with_what_it_states_or_counted_as_skipped(tmp_path):
    graph = built(
        tmp_path,
        drug("one", 1, "AAA", "INHIBITOR", 8.123, MOA_SOURCE_URL="http://www.ncbi.nlm.nih.gov/pubmed/123"),
        drug("one", 1, "WRONG", "", 5, False, ACCESSION="P00002", ACT_SOURCE_URL="https://a/CHEMBL456"),
        drug("two", 2, "AAA", "AGONIST", 5, RELATION=">"),
        drug("bound only", 3, "AAA", "", 5, False, RELATION=">"),
        drug("of rats", 4, "AAA", "AGONIST", ORGANISM="Rattus norvegicus"),
        drug("lost", 5, "NOTHING|NEITHER", "AGONIST"),
        drug("", "", "AAA", "AGONIST"),
    )
    assert graph.drugs.select(
        "drug", "target", "mechanism", "action", "affinity", "affinity_type", "pubmed"
    ).rows() == [
        ("one", "hgnc:1", True, "inhibitor", 8.12, "Ki", [123]),
        ("one", "hgnc:2", False, None, 5.0, "Ki", []),
        ("two", "hgnc:1", True, "agonist", None, None, []),
    ]
    account = graph.manifest["sources"]["drugcentral"]
    assert (account["rows_read"], account["rows_kept"], account["relationships"]) == (7, 3, 3)
    assert {"not human", "no mechanism or affinity", "no drug"} < account["rows_skipped"].keys()


def test_an_action_has_a_sign_only_if_it_says_which_way(tmp_path):
    signs = dict.fromkeys(["ANTAGONIST", "INVERSE AGONIST", "NEGATIVE ALLOSTERIC MODULATOR", "BLOCKER"], -1)
    signs |= dict.fromkeys(["PARTIAL AGONIST", "POSITIVE MODULATOR", "OPENER", "ACTIVATOR"], 1)
    signs |= dict.fromkeys(["MODULATOR", "ANTIBODY BINDING", "SUBSTRATE"])
    graph = built(tmp_path, *(drug(action, n, "AAA", action) for n, action in enumerate(signs, 1)))
    assert dict(graph.drugs.select("drug", "sign").rows()) == signs


def test_what_is_stated_of_a_complex_is_never_said_of_one_gene(tmp_path):
    graph = built(
        tmp_path,
        # The accessions are in an order of their own, and one part is not in the graph.
        drug("one", 1, "AAA|BBB|CCC|ZZZ", "BLOCKER", 9, ACCESSION="A0A024R3E3|P00002|P77777|P88888"),
        drug("one", 1, "BBB", "BLOCKER", 6),
        drug("one", 1, "CCC", "", 7, False),
    )
    assert graph.drugs.select("target", "mechanism", "affinity", "part_of", "genes").rows() == [
        ("hgnc:1", True, 9, "The AAA|BBB|CCC|ZZZ", 4),
        ("hgnc:2", True, 6, None, 1),
        ("hgnc:3", True, 9, "The AAA|BBB|CCC|ZZZ", 4),
    ]


def test_drugs_change_the_fingerprint_and_no_other_table(tmp_path):
    rows = [drug("one", 1, "AAA", "INHIBITOR"), drug("one", 1, "AAA", "BLOCKER"), drug("two", 2, "CCC", "AGONIST")]
    plain = build(tmp_path / "plain", {"huri/HuRI.tsv": HURI})
    graphs = [built(tmp_path / str(n), *each) for n, each in enumerate((rows, rows[::-1], rows[:2]))]
    for name in ("molecules", "relationships", "pathways"):
        assert getattr(plain, name).equals(getattr(graphs[0], name))
    first, turned, fewer = (each.manifest["fingerprint"] for each in graphs)
    assert first == turned and len({first, fewer, plain.manifest["fingerprint"]}) == 3
    assert "drugs" not in plain.manifest


@pytest.mark.parametrize(
    ("text", "message"),
    [(HURI, "lacks column 'DRUG_NAME'"), (drugcentral(drug("a", 1, "AAA", ORGANISM="Mus musculus")), "1 not human")],
)
def test_another_file_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=f"Source 'drugcentral'.*{message}"):
        build(tmp_path, {"drugcentral/drugs.tsv": text})


def test_the_real_file_gives_the_mechanisms_that_it_states(real_data, tmp_path):
    folder = real_data / "knowledge"
    (path := tmp_path / "graph.toml").write_text(
        "".join(f"sources.{key} = '{folder / key}'\n" for key in ("hgnc", "drugcentral"))
    )
    graph = build_graph(read_graph_file(path))
    with gzip.open(folder / "drugcentral/drug.target.interaction.tsv.gz", "rt", encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    symbols = dict(graph.molecules.select("id", "symbol").rows())
    stated = {
        (row["DRUG_NAME"], gene)
        for row in rows
        if row["MOA"] == "1" and row["ORGANISM"] == "Homo sapiens"
        for gene in row["GENE"].split("|")
    }
    found = {(name, symbols[gene]) for name, gene in graph.drugs.filter("mechanism").select("drug", "target").rows()}
    current = set(symbols.values())
    assert {pair for pair in stated if pair[1] in current} <= found and len(found) <= len(stated)
    assert graph.manifest["sources"]["drugcentral"]["rows_read"] == len(rows)
    assert graph.drugs.filter(pl.col("drug") == "metformin", "mechanism")["genes"].max() > 40
