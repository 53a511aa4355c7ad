"""What the release wrote, frozen by released/freeze.py, opens whole."""

import json
import lzma
import tarfile
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from writing import snapshot

from moda_graph import Project, StoreError
from moda_graph.cli import main
from moda_graph.pipeline import stages
from moda_graph.pipeline.repeating import study_of_run

pytestmark = pytest.mark.slow

FROZEN = Path(__file__).parent / "released"


@pytest.fixture
def workspace(tmp_path):
    with tarfile.open(FROZEN / "workspace-1.tar.xz") as archive:
        archive.extractall(tmp_path / "released", filter="data")
    return tmp_path / "released"


@pytest.fixture
def database(server, driver):
    frozen = lzma.decompress((FROZEN / "database-1.json.xz").read_bytes())
    content = json.loads(frozen, object_hook=lambda each: bytes.fromhex(each["bytes"]) if "bytes" in each else each)
    for row in content["schema"]:
        driver.execute_query(row["statement"].replace(" FOR ", " IF NOT EXISTS FOR "))
    create = "UNWIND $nodes AS row CREATE (n:$(row.labels)) SET n = row.properties RETURN row.key, elementId(n)"
    driver.execute_query(
        "UNWIND $relationships AS row MATCH (a), (b) WHERE elementId(a) = $ids[row.a] AND elementId(b) = $ids[row.b] "
        "CREATE (a)-[r:$(row.type)]->(b) SET r = row.properties",
        content | {"ids": dict(map(tuple, driver.execute_query(create, content).records))},
    )
    return server.uri


def written(workspace, run, table):
    return pd.read_csv(workspace / "runs" / run / f"{table}.tsv", sep="\t")


def assert_whole(project, workspace):
    assert project.runs()["name"].tolist() == ["demo", "stages"]
    for name in ("demo", "stages"):
        run, scores = project.get_run(name), written(workspace, name, "scores")
        assert "release 0.3.0" in run.summary()
        assert run.hubs["id"].tolist() == scores["id"][scores["hub"]].tolist()
        assert run.communities["q_value"].tolist() == pytest.approx(written(workspace, name, "communities")["q_value"])
        tested = written(workspace, name, "importance").merge(run.effects, left_on=["feature", "contrast"], right_on=["symbol", "contrast"])  # fmt: skip
        assert len(tested) == len(run.importance)
        assert tested["log2_fold_change_y"].tolist() == pytest.approx(tested["log2_fold_change_x"])
        assert tested["fdr_y"].tolist() == pytest.approx(tested["fdr_x"])
    demo = project.get_run()
    assert len(project.query("hubs")) == len(demo.hubs) == 13
    for follow_up, table in (("validations", "validation"), ("stability", "stability"), ("knockouts", "knockouts")):
        assert len(getattr(demo, follow_up)) == len(written(workspace, "demo", table)) > 0
    assert len(demo.explain(demo.hubs["symbol"][0]).drivers)
    planted = project.get_run("stages").table("community_tests").query("community == 1")
    assert planted[["contrast", "direction"]].to_numpy().tolist() == [["disease vs healthy", "up"], ["healthy vs late", "down"]]  # fmt: skip


def assert_has_changes(project):
    """The active run's are in the graph."""
    run = project.get_run()
    found = project.query("MATCH (m:Molecule) WHERE m.omic IS NOT NULL RETURN m.id AS id, m.fdr AS fdr ORDER BY id")
    assert found["fdr"].tolist() == run.effects.groupby("id")["fdr"].min().tolist()
    assert len(project.query("effects", limit=10_000)) == len(run.effects)
    first = "MATCH (c:Community {id: 1})-[:FOUND_IN]->(:Run {name: $run}) RETURN c.direction AS direction"
    assert project.query(first, run=run.name)["direction"].tolist() == [run.communities["direction"][0]]
    assert project.query("communities")["name"].tolist() == run.communities.query("disease_related")["name"].tolist()
    assert project.query("hubs")["grade"].tolist() == ["finding"] * len(run.hubs)


def test_the_workspace_opens_whole_and_unchanged(workspace, tmp_path):
    before = snapshot(workspace / "runs")
    with Project(workspace, neo4j="") as project:
        assert_whole(project, workspace)
        assert_has_changes(project)
        run = project.get_run()
        assert f">{run.hubs['symbol'][0]}</a>" in run.report(tmp_path).read_text()
        assert len(run.export(tmp_path / "export", ["cx2", "xlsx", "methods"])) == 4
        methods = (tmp_path / "export/methods.txt").read_text()
        assert "2,000 permutations of the sample labels" in methods and "rotation" not in methods
        with pytest.raises(StoreError, match="run the study again"):
            run.processes_in("disease vs healthy")
    for command in ("hubs", "communities"):
        assert "finding" in CliRunner().invoke(main, ["-w", str(workspace), command], catch_exceptions=False).stdout
    assert snapshot(workspace / "runs") == before


def test_its_samples_are_matched_to_molecules_by_name_and_give_a_new_runs_q_values(workspace):
    with Project(workspace, neo4j="") as project:
        run = project.store.read_run("demo")
        fresh = stages.analyse(study_of_run(run, None, project.store), project.store, until="score")
        run.put_table("mapping", run.table("mapping").iloc[::-1])
        found = stages.repeat(run, "detect", project.store).table("communities")["q_differential"]
    assert found.tolist() == pytest.approx(fresh.table("measured_communities")["q_differential"], nan_ok=True)


def test_its_draft_goes_on_and_its_run_takes_follow_ups(workspace):
    with Project(workspace, neo4j="") as project:
        project.extract("unfinished")
        project.train(ensemble=1)
        project.detect()
        assert project.publish().communities["direction"][0] == "up"
        files = {"model": workspace / "simulated/toy.json", "medium": workspace / "simulated/medium.tsv"}
        project.knockout("simulated metabolite 2", run="demo", **files)
        assert project.get_run("demo").knockouts["screen"].nunique() == 2
        assert study_of_run(project.store.read_run("demo"), None, project.store).name == "demo"
    assert json.loads((workspace / "runs/demo/run.json").read_text())["format_version"] == 2
    assert len(written(workspace, "demo", "effects")) == len(written(workspace, "demo", "importance"))


def test_a_name_that_a_user_gave_a_released_community_stays_their_note(database, driver, tmp_path):
    driver.execute_query("MATCH (c:Community {id: 2})-[:FOUND_IN]->(:Run {name: 'stages'}) SET c.name = 'mine'")
    with Project(tmp_path, neo4j=database) as project:
        for _ in ("before it is completed", "and after"):
            with pytest.raises(StoreError, match="notes on 1 of"):
                project.drop("stages")
            project.use("stages")
        assert project.query("communities")[["name", "grade"]].iloc[0].tolist() == ["mine", "finding"]


def test_the_database_opens_whole_and_takes_a_new_graph(database, driver, workspace, tmp_path):
    def state():
        return driver.execute_query("MATCH (state:Moda) RETURN properties(state)").records

    before = state()
    with Project(tmp_path / "empty", neo4j=database) as project:
        assert_whole(project, workspace)
        assert state() == before
        driver.execute_query("MATCH ()-[s:SCORED]->(), (c:Community {id: 1}) SET s.note = 'mine', c.note = 'mine'")
        with Project(workspace, neo4j=database) as owner:
            assert owner.push("demo")["status"].tolist() == ["already there", "updated"]
            assert owner.push("demo")["status"].tolist() == ["already there"] * 2
        assert_has_changes(project)
        project.use("stages")
        assert_has_changes(project)
        noted = project.query("MATCH (r:Run)-[s:SCORED]->(), (r)<-[:FOUND_IN]-(c {id: 1}) RETURN DISTINCT s.note, c.note")  # fmt: skip
        assert noted.to_numpy().tolist() == [["mine", "mine"]]
        project.use("demo")
        project.build(workspace / "simulated/graph.toml", replace_graph=True)
        assert_whole(project, workspace)
