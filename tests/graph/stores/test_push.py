import pytest
from source_files import mgi
from writing import graph_file

from moda_graph import Project, StoreError
from moda_graph.pipeline.mapping import map_mixed
from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.workspace.workspace import now


def statuses(table):
    return table["status"].tolist()


def test_pushing_again_sends_only_follow_ups(published, project, server, demo, tmp_path):
    assert statuses(published.push()) == ["already there"] * 2
    for name, column in (("stability", "patients"), ("sensitivity", "jaccard")):
        table = demo.run.hubs["score"].to_frame(column)
        read = project.store.read_run("demo")
        project.store.runs.amend(read, lambda run, name=name, table=table: run.put_table(name, table))
        assert statuses(published.push()) == ["already there", "updated"]
    with Project(tmp_path / "colleague", neo4j=server.uri) as colleague:
        assert len(colleague.get_run().sensitivity) == len(demo.run.hubs)


def test_anothers_graph_and_run_are_replaced_only_when_asked(published, project, tmp_path):
    files, theirs = project.store.read_run("demo"), published.manifest()["fingerprint"]
    project.build(graph_file(tmp_path, {}))
    for name in ("demo", "mine"):
        files.record.name, files.record.published_at = name, now()
        project.store.runs.write(files, replace=True)
    with pytest.raises(StoreError, match="another knowledge graph"):
        published.push(replace=True)
    with pytest.raises(StoreError, match="already has a run named 'demo'"):
        published.push(replace_graph=True)
    assert published.manifest()["fingerprint"] == theirs and len(published.runs()) == 1
    assert statuses(published.push("mine", runs_only=True)) == ["already there", "added"]
    assert statuses(published.push(replace=True, replace_graph=True)) == ["replaced", "replaced", "already there"]
    assert published.manifest() == project.manifest()


def test_mouse_orthologues_are_read_from_either_store(published, project, server, tmp_path):
    project.build(graph_file(tmp_path, {"mgi/homology.rpt": mgi(("Bbb", 1, 1))}))
    published.push(replace=True, replace_graph=True)
    with Project(tmp_path / "colleague", neo4j=server.uri) as colleague:
        for store in (project.store, colleague.store):
            resolver = Snapshot(store, store.manifest()["fingerprint"]).resolver
            assert map_mixed(resolver, ["Bbb", "MGI:1"], species="mouse")["name"].tolist() == ["AAA", "AAA"]
