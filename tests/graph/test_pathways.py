"""Enrichment, from the graph's pathways to the run's table and back into each store."""

import json

import pytest
from writing import graph_file

import moda_cypher
from moda_graph import Project, StoreError
from moda_graph.workspace.workspace import now

ENRICHED = """
MATCH (:Run)<-[:FOUND_IN]-(c:Community)-[e:ENRICHED_IN]->(p:Pathway)
RETURN c.id AS community, p.id AS pathway, p.name AS name, e.overlap AS overlap, e.q_value AS q_value
ORDER BY community, pathway
"""


def test_the_planted_community_has_its_pathway_with_its_class_and_no_overview(annotated):
    run = annotated.run
    (row,) = run.pathways.query("disease_related").to_dict("records")
    assert (row["name"], row["category"], row["overlap"], row["pathway_size"]) == ("Planted", "Overview", 13, 13)
    assert row["q_value"] < 1e-15 and set(row["members"]) < set(run.communities["members"][0])
    assert run.pathways_of(1)["pathway"].tolist() == [row["pathway"]] and run.pathways_of(len(run.communities)).empty


def test_enrichment_is_written_back_and_outlives_its_pathways(empty, annotated, tmp_path):
    graph, run, files = annotated.graph, annotated.run, annotated.files.copy()
    expected = run.pathways.sort_values(["community", "pathway"])[
        ["community", "pathway", "name", "overlap", "q_value"]
    ]
    empty.build(graph)
    empty.store.runs.write(files, replace=False)
    assert empty.query(ENRICHED).to_dict("records") == expected.to_dict("records")
    shared = empty.query(moda_cypher.load("explore/shared_pathways"))
    assert shared[["name", "runs"]].to_numpy().tolist() == [["Planted", [run.name]]]
    empty.build(graph_file(tmp_path, {}), replace_graph=True)
    assert empty.query(ENRICHED).to_dict("records") == expected.to_dict("records")


def test_an_amendment_reaches_colleagues_and_changes_neither_the_active_run_nor_a_replaced_one(empty, annotated, uri):
    graph, run, files = annotated.graph, annotated.run, annotated.files.copy()
    empty.build(graph)
    for name in ("second", "annotated"):
        files.record.name, files.record.published_at = name, now()
        empty.store.runs.write(files, replace=False)
    read = empty.store.read_run("second")
    with Project(empty.path.with_name("colleague") if uri else empty.path, neo4j=uri) as colleague:
        colleague.store.runs.amend(read, lambda current: current.put_table("stability", run.hubs[["id", "symbol"]]))
    assert empty.get_run().name == "annotated" and len(empty.get_run("second").stability) == len(run.hubs)
    assert "samples.safetensors" in empty.store.read_run("second").contents
    empty.publish("second", replace=True)
    with pytest.raises(StoreError, match="has been replaced"):
        empty.store.runs.amend(read, print)


def test_a_graph_without_pathways_gives_an_empty_table(moda):
    result = moda("pathways", "--format", "json")
    assert json.loads(result.stdout) == [] and "No pathway" in result.stderr
    assert "no community 999" in moda("pathways", "--community", 999, status=1).stderr
