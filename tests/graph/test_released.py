"""What releases wrote. Each archive is what that version's `moda demo` left, less its omics and index."""

import json
import lzma
import tarfile
from pathlib import Path

import pytest

from moda_graph import Project, StoreError
from moda_graph.pipeline.context import read_relationships


def unpacked(version, folder):
    with tarfile.open(Path(__file__).parent / f"released/workspace-{version}.tar.xz") as archive:
        archive.extractall(folder / "released", filter="data")
    return folder / "released"


@pytest.mark.parametrize(("version", "hubs"), [("0.1.0", 14), ("0.2.0", 13)])
def test_its_run_opens_whole_on_each_store(version, hubs, uri, tmp_path):
    with Project(unpacked(version, tmp_path), neo4j=uri) as project:
        if uri:
            project.push()
        run = project.get_run()
        assert len(run.hubs) == hubs == len(project.query("MATCH (m:Molecule) WHERE m.is_hub RETURN m.id"))
        assert len(run.leading_communities) == 10 and len(run.edges) and len(run.importance) and run.to_pyg().validate()
        assert project.runs()["hubs"].tolist() == [hubs]
        if not uri:
            assert f">{run.hubs['symbol'][0]}</a>" in run.report().read_text()
            assert len(run.export(tmp_path / "export", ["cx2", "xlsx", "methods"])) == 4


def test_a_database_opens_whole_and_takes_a_new_graph(server, driver, tmp_path):
    frozen = lzma.decompress((Path(__file__).parent / "released/database-0.2.0.json.xz").read_bytes())
    content = json.loads(frozen, object_hook=lambda each: bytes.fromhex(each["bytes"]) if "bytes" in each else each)
    for row in content["schema"]:
        driver.execute_query(row["statement"].replace(" FOR ", " IF NOT EXISTS FOR "))
    create = "UNWIND $nodes AS row CREATE (n:$(row.labels)) SET n = row.properties RETURN row.key, elementId(n)"
    driver.execute_query(
        "UNWIND $relationships AS row MATCH (a), (b) WHERE elementId(a) = $ids[row.a] AND elementId(b) = $ids[row.b] "
        "CREATE (a)-[r:$(row.type)]->(b) SET r = row.properties",
        content | {"ids": dict(map(tuple, driver.execute_query(create, content).records))},
    )
    graph_file = unpacked("0.2.0", tmp_path) / "simulated/graph.toml"
    with Project(tmp_path / "empty", neo4j=server.uri) as project:
        for _ in range(2):
            assert len(project.get_run().hubs) == 13 == len(project.query("hubs"))
            assert read_relationships(project.store).height == sum(project.manifest()["relationships"].values())
            project.build(graph_file, replace_graph=True)


def test_a_run_without_a_self_check_says_so_and_a_stage_brings_it_up_to_date(tmp_path):
    with Project(unpacked("0.1.0", tmp_path)) as project:
        assert "hidden hubs are untested" in project.get_run().summary()
        with pytest.raises(StoreError, match="run its study again"):
            project.get_run().explain("SIM37")
        run = project.detect(hub_score=0.8)
    assert run.record["holdout"]["molecules"] > 100 and len(run.hubs) and len(run.explain("SIM37").drivers)
