"""Drugs are nodes of both stores, and a team's own stay as they are."""

import pytest
from source_files import HURI, drug, drugcentral
from writing import graph_file

from moda_graph import InputError, Project, StoreError
from moda_graph.pipeline.drug_targets import read_drugs

ONE = drug("One", 1, "AAA", "INHIBITOR", 8, MOA_SOURCE_URL="http://a/pubmed/12")
TWO = drug("two", 2, "AAA|CCC", "", 9, False)
# Their names, types and sources are those that could be mistaken for MODA's.
THEIRS = """
MATCH (a:Molecule {id: 'hgnc:1'}), (b:Molecule {id: 'hgnc:2'})
CREATE (one:Drug {id: 'drugcentral:1', name: 'One', retired: false}), (:Drug {id: 'drugcentral:9', retired: false}),
       (one)-[:HAS_TARGET {sources: ['drugcentral'], mechanism: true, genes: 1, theirs: 1}]->(b),
       (one)-[:TARGETS {sources: ['drugcentral']}]->(a), (a)-[:INTERACTS_WITH {sources: ['huri']}]->(one),
       (a)-[:SIGNALS_TO {sources: ['drugcentral']}]->(b)"""


@pytest.fixture
def graph(tmp_path):
    def write(*rows):
        drugs = {"drugcentral/drugs.tsv": drugcentral(*rows)} if rows else {}
        return graph_file(tmp_path / "files", {"huri/HuRI.tsv": HURI} | drugs)

    return write


def rows_of(driver, query):
    return sorted((record.values() for record in driver.execute_query(query).records), key=str)


def test_each_build_gives_its_drugs_and_leaves_no_earlier_one(empty, graph):
    empty.build(graph())
    plain = empty.manifest()["fingerprint"]
    empty.build(graph(ONE, TWO), replace_graph=True)
    assert read_drugs(empty.store).equals(empty.store.workspace.load_graph().drugs)
    assert empty.query("molecule_drugs", molecule="AAA")["drug"].tolist() == ["One", "two"]
    assert empty.query("drug_targets", drug="TWO")["symbol"].tolist() == ["AAA", "CCC"]
    with pytest.raises(InputError, match="did you mean 'two'"):
        empty.query("drug_targets", drug="twoo")
    with pytest.raises(InputError, match="no molecule 'two'"):
        empty.query("neighbours", molecule="two")

    empty.build(graph(ONE), replace_graph=True)
    assert empty.query("MATCH (d:ModaDrug)-[:HAS_TARGET]->(m) RETURN d.name, m.symbol").to_numpy().tolist() == [["One", "AAA"]]  # fmt: skip
    empty.build(graph(), replace_graph=True)
    assert empty.query("MATCH (d:ModaDrug) RETURN d.id").empty and not (empty.path / "graph/drugs.parquet").exists()
    assert empty.manifest()["fingerprint"] == plain
    with pytest.raises(StoreError, match="moda fetch drugcentral"):
        empty.query("drug_targets", drug="two")


def test_a_teams_drugs_outlive_build_rebuild_push_and_removal(server, driver, graph, tmp_path):
    def theirs():
        return [
            rows_of(driver, "MATCH (d:Drug) RETURN elementId(d), labels(d), properties(d)"),
            rows_of(driver, "MATCH (:Drug)-[r]-(m) RETURN elementId(r), properties(r), m.id"),
            rows_of(driver, "MATCH ()-[r:SIGNALS_TO]->() RETURN elementId(r), properties(r)"),
            rows_of(driver, "SHOW CONSTRAINTS YIELD id, name, labelsOrTypes WHERE labelsOrTypes = ['Drug'] RETURN *"),
        ]

    driver.execute_query("CREATE CONSTRAINT drug FOR (d:Drug) REQUIRE d.id IS UNIQUE")
    driver.execute_query("CREATE (:Drug {id: 'drugcentral:2', name: 'here first'})")
    try:
        with Project(tmp_path / "builder", neo4j=server.uri) as builder:
            builder.build(graph(ONE, TWO))
            driver.execute_query(THEIRS)
            before = theirs()
            assert list(map(len, before)) == [3, 3, 1, 1]
            assert "SIGNALS_TO" not in [row[0] for row in builder.store.read("relationships").values]
            builder.build(graph(ONE, TWO))
            assert theirs() == before

            with Project(builder.path, neo4j="") as local:
                local.build(graph(TWO))
            builder.push(replace_graph=True)
            with Project(tmp_path / "new", neo4j=server.uri) as colleague:
                assert read_drugs(colleague.store).equals(builder.store.workspace.load_graph().drugs)
                assert not colleague.path.exists()
            assert theirs() == before

            builder.build(graph(), replace_graph=True)
            assert theirs() == before and rows_of(driver, "MATCH (d:ModaDrug) RETURN d") == []
    finally:
        driver.execute_query("DROP CONSTRAINT drug")


def test_notes_on_modas_drugs_stay_and_are_not_taken_for_data(server, driver, graph, tmp_path):
    targets = "MATCH (d:ModaDrug)-[r:HAS_TARGET]->(m) RETURN d.name, m.symbol, r.note, r.affinity"
    with Project(tmp_path / "builder", neo4j=server.uri) as builder:
        builder.build(graph(ONE, TWO))
        driver.execute_query(
            "MATCH (one:ModaDrug {name: 'One'})-[r]->(), (two:ModaDrug {name: 'two'}), (b:Molecule {symbol: 'BBB'}) "
            "SET r.note = 'tried', two:Drug CREATE (one)-[:HAS_TARGET {note: 'ours'}]->(b), (:ModaDrug {id: 'ours'})"
        )
        builder.build(graph(ONE | {"ACT_VALUE": 7}), replace_graph=True)
        assert rows_of(driver, targets) == [["One", "AAA", "tried", 7], ["One", "BBB", "ours", None]]
        assert read_drugs(builder.store).select("drug", "target").rows() == [("One", "hgnc:1")]
        builder.build(graph(), replace_graph=True)
        assert rows_of(driver, targets) == [["One", "AAA", "tried", None], ["One", "BBB", "ours", None]]
        assert builder.query("molecule_drugs", molecule="AAA").empty
    left = rows_of(driver, "MATCH (d:ModaDrug) RETURN d.id, d.retired")
    assert left == [["drugcentral:1", True], ["drugcentral:2", True], ["ours", None]]
