"""Public tables of the atlas are in both stores, and private ones only in the workspace."""

import json

import numpy as np
import pytest
from atlases import IDS, atlas_file, cohort, entry
from writing import frames

from moda_graph import Project, StoreError
from moda_graph.pipeline.snapshot import snapshot_of
from moda_graph.stores.neo4j_files import from_nodes

OPEN, OURS = entry("open", "a.csv", extra="public = true"), entry("ours", "b.csv")


@pytest.fixture
def graph(tmp_path):
    return lambda text: atlas_file(tmp_path, text, a=cohort(1), b=cohort(2))


def packed(project):
    return {table.name: table.pack() for table in snapshot_of(project.store).atlas}


def modes(project):
    return sorted(path.stat().st_mode & 0o044 for path in project.path.glob("graph/atlas-*"))


def everything_in(driver):
    """Every property of every node and relationship, as bytes."""
    query = "MATCH (n) RETURN properties(n) UNION ALL MATCH ()-[n]->() RETURN properties(n)"
    values = (value for (properties,) in driver.execute_query(query).records for value in properties.values())
    return [value if isinstance(value, bytes) else json.dumps(value).encode() for value in values]


def test_a_build_gives_its_tables_and_leaves_no_earlier_one(empty, graph):
    empty.build(graph(OPEN + OURS))
    for table, seed in zip(snapshot_of(empty.store).atlas, (1, 2), strict=True):
        vectors = table.vectors.astype(float)
        assert np.allclose(vectors @ vectors.T, np.corrcoef(cohort(seed).rename(IDS).loc[table.ids]), atol=2e-3)
    assert empty.atlas()[["table", "public"]].to_numpy().tolist() == [["open/a", True], ["ours/b", False]]
    readable = (empty.path / "graph/manifest.json").stat().st_mode & 0o044
    assert modes(empty) == [0, readable]
    empty.build(graph(entry("open", "a.csv")), replace_graph=True)
    assert modes(empty) == [0]
    empty.build(graph(OPEN), replace_graph=True)
    assert modes(empty) == [readable]
    empty.build(graph(""), replace_graph=True)
    assert packed(empty) == {} and modes(empty) == [] and empty.atlas().empty


@pytest.mark.parametrize("pushed", [False, True])
def test_a_colleague_gets_the_public_tables_and_the_server_nothing_private(server, driver, graph, tmp_path, pushed):
    with Project(tmp_path / "builder", neo4j="" if pushed else server.uri) as builder:
        builder.build(graph(OPEN + OURS))
    with Project(builder.path, neo4j=server.uri) as builder, Project(tmp_path / "new", neo4j=server.uri) as colleague:
        builder.push()
        public, private = snapshot_of(builder.store).atlas
        assert packed(colleague) == {"open/a": public.pack()} and not colleague.path.exists()
        assert list(packed(builder)) == ["open/a", "ours/b"]
    stored = everything_in(driver)
    assert [each for each in stored if len(each) >= private.vectors.nbytes] == [public.pack()]
    for table, is_there in ((public, True), (private, False)):
        for array in (table.vectors[0], table.sketch[0], table.level):
            assert any(array.tobytes() in each for each in stored) == is_there


def test_a_table_is_withdrawn_and_a_teams_notes_stay(server, driver, graph, tmp_path):
    def tables():
        return sorted((dict(each) for (each,) in driver.execute_query("MATCH (t:ModaAtlas) RETURN t").records), key=str)

    with Project(tmp_path / "builder", neo4j=server.uri) as builder:
        builder.build(graph(OPEN + entry("ours", "b.csv", extra="public = true")))
        driver.execute_query("MATCH (t:ModaAtlas {name: 'ours/b'}) SET t.note = 'ours' CREATE (:AtlasTable {n: 1})")
        builder.build(graph(OPEN + OURS), replace_graph=True)
        assert [("content" in each, each.get("note")) for each in sorted(tables(), key=lambda t: t["name"])] == [(True, None), (False, "ours")]  # fmt: skip
        builder.build(graph(OURS), replace_graph=True)
    assert tables() == [{"name": "ours/b", "note": "ours"}]
    assert len(driver.execute_query("MATCH (t:AtlasTable {n: 1}) RETURN t").records) == 1


def test_a_table_that_changed_on_the_server_is_refused(server, driver, graph, tmp_path):
    with Project(tmp_path / "builder", neo4j=server.uri) as builder:
        builder.build(graph(OPEN))
    driver.execute_query("MATCH (t:ModaAtlas) SET t.content = $other", other=b"other")
    with Project(tmp_path / "new", neo4j=server.uri) as colleague, pytest.raises(StoreError, match="'open/a' was rem"):
        packed(colleague)


def test_a_damaged_or_lost_file_is_named_and_a_build_repairs_it(graph, tmp_path):
    with Project(tmp_path / "workspace") as project:
        project.build(graph(OPEN))
        (file,) = project.path.glob("graph/atlas-*")
        for spoil, message in ((lambda: file.write_bytes(b"short"), "has changed"), (file.unlink, "lacks the atlas")):
            spoil()
            with pytest.raises(StoreError, match=message):
                project.store.graph.atlas()
            project.build(graph(OPEN))
            assert list(packed(project)) == ["open/a"]


def test_a_run_uses_a_private_table_without_sending_it_and_a_colleagues_goes_without(project, server, driver, demo, demo_workspace, tmp_path):  # fmt: skip
    graph = project.path / demo.simulation.graph_file.relative_to(demo_workspace)
    others = frames(demo)[1].apply(np.random.default_rng(0).permutation, axis=1, result_type="broadcast")
    others.to_csv(graph.with_name("others.csv"))
    graph.write_text(graph.read_text() + entry("ours", "others.csv"))
    with Project(project.path, neo4j=server.uri) as builder, Project(tmp_path / "new", neo4j=server.uri) as colleague:
        builder.build(graph)
        (private,) = snapshot_of(builder.store).atlas
        for name, each in (("builder", builder), ("colleague", colleague)):
            each.run(demo.simulation.study_file, name=name)
        records = colleague.store.records()
    uses = {name: any(each.basis == "atlas" for each in record.regressions) for name, record in records.items()}
    assert uses == {"builder": True, "colleague": False}
    query = "MATCH (f:RunFile)-->(:Run {name: 'builder'}) RETURN collect(f {.name, .content, .compression})"
    stored = [*everything_in(driver), *from_nodes(driver.execute_query(query).records[0][0]).values()]
    assert not any(row.tobytes() in each for row in private.vectors[::100] for each in stored)
