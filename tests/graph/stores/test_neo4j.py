import json
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from writing import graph_file, snapshot

from moda_graph import Project, StoreError, Study
from moda_graph.stores import neo4j_load
from moda_graph.stores.local_server import LocalServer


@pytest.fixture
def published(project, server, driver, demo):
    with Project(project.path, neo4j=server.uri) as remote:
        remote.build(demo.simulation.graph_file)
        remote.publish("demo")
        yield remote


def ask(driver, cypher):
    return driver.execute_query(cypher).records[0][0]


def test_kinds_and_hubs_are_labels(published, driver, demo):
    assert ask(driver, "MATCH (m:Molecule:Gene:Protein) RETURN count(m)") == 900
    assert ask(driver, "MATCH (m:Molecule:Metabolite) RETURN count(m)") == 120
    assert set(ask(driver, "MATCH (m:Hub) RETURN collect(m.id)")) == set(demo.run.hubs["id"])
    published.drop("demo")
    assert ask(driver, "MATCH (m:Hub|RunFile) RETURN count(m)") == 0


def test_a_colleague_with_an_empty_workspace_reads_and_adds_runs(published, server, demo, tmp_path):
    with Project(tmp_path / "colleague", neo4j=server.uri) as colleague:
        assert colleague.get_run().hubs.equals(demo.run.hubs)
        colleague.run(demo.simulation.study_file, name="theirs")
    assert published.runs()["name"].tolist() == ["demo", "theirs"]


def test_nothing_about_single_samples_reaches_the_server(published, driver, demo):
    files = dict(ask(driver, "MATCH (f:RunFile) RETURN collect([f.name, f.content])"))
    assert "scores.tsv" in files and "samples.safetensors" not in files
    assert not any(
        b"P01-" in content or str(demo.simulation.study_file.parent).encode() in content for content in files.values()
    )


def test_two_people_publish_at_once(published, server, tmp_path):
    def publish(name):
        with Project(tmp_path / name, neo4j=server.uri) as own:
            own.publish("demo", name=name)

    with ThreadPoolExecutor() as pool:
        list(pool.map(publish, "ab"))
    assert sorted(published.runs()["name"]) == ["a", "b", "demo"]


def test_reloading_keeps_what_users_added(published, driver, tmp_path):
    driver.execute_query(
        "MATCH (a:Molecule {symbol: 'SIM1'}), (b:Molecule {symbol: 'SIM2'}), (c:Molecule {symbol: 'SIM3'}) "
        "SET c.note = 'mine' CREATE (a)-[:INTERACTS_WITH {mine: true}]->(b), (:Notebook)"
    )
    published.drop("demo")
    published.build(graph_file(tmp_path, {}))
    assert ask(driver, "MATCH ()-[r:INTERACTS_WITH]->() RETURN collect(r.mine)") == [True]
    assert sorted(ask(driver, "MATCH (m:Molecule {retired: true}) RETURN collect(m.symbol)")) == [
        "SIM1",
        "SIM2",
        "SIM3",
    ]
    assert ask(driver, "MATCH (n:Notebook) RETURN count(n)") == 1


def test_an_interrupted_load_is_reported_and_repaired(published, demo, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(neo4j_load, "_as_columns", lambda *_: 1 / 0)
        published.build(demo.simulation.graph_file)
    with pytest.raises(StoreError, match="unfinished"):
        published.query("RETURN 1")
    published.build(demo.simulation.graph_file)
    assert published.get_run().hubs.equals(demo.run.hubs)
    count = published.query("MATCH ()-[r:INTERACTS_WITH]->() RETURN count(r) AS n")["n"][0]
    assert count == published.manifest()["relationships"]["INTERACTS_WITH"]


def test_a_database_whose_labels_are_taken_is_left_alone(server, driver, tmp_path):
    driver.execute_query("CREATE (:Gene {name: 'theirs'})")
    with Project(tmp_path / "w", neo4j=server.uri) as project, pytest.raises(StoreError, match="label Gene"):
        project.build(graph_file(tmp_path, {}))
    assert ask(driver, "MATCH (n) RETURN count(n)") == 1


def test_a_later_format_is_refused(published, driver):
    driver.execute_query("MATCH (state:Moda) SET state.format_version = 2")
    with pytest.raises(StoreError, match="format version 2"):
        published.runs()


@pytest.mark.parametrize("command", ["build", "run"])
def test_a_wrong_password_gives_one_message_and_changes_nothing(published, moda, server, driver, monkeypatch, command):
    before = snapshot(published.path), ask(driver, "MATCH (s:Moda) RETURN s.counter")
    monkeypatch.setenv("NEO4J_PASSWORD", "not-the-password")
    file = published.path / "simulated" / ("graph.toml" if command == "build" else "study.toml")
    result = moda("--neo4j", server.uri, command, file, status=1)
    assert result.stderr.count("\n") == 1 and "NEO4J_PASSWORD" in result.stderr and "not-the" not in result.stderr
    assert (snapshot(published.path), ask(driver, "MATCH (s:Moda) RETURN s.counter")) == before


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("bolt://{}", "cannot be reached"),
        ("neo4j://{}", "cannot be reached"),
        ("http://{}", "bolt://HOST"),
        ("bolt://me:secret@{}", "must not hold a login"),
    ],
)
def test_an_unusable_address_gives_one_message_and_changes_nothing(project, moda, address, message):
    before = snapshot(project.path)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = moda(
            "--neo4j",
            address.format(f"127.0.0.1:{closed.getsockname()[1]}"),
            "build",
            project.path / "simulated/graph.toml",
            status=1,
        )
    assert result.stderr.count("\n") == 1 and message in result.stderr and "secret" not in result.stderr
    assert snapshot(project.path) == before


def test_the_server_listens_on_loopback_only(server):
    addresses = {each.laddr.ip for each in psutil.Process(server.pid).net_connections() if each.status == "LISTEN"}
    assert addresses and addresses <= {"127.0.0.1", "::ffff:127.0.0.1"}


def test_a_workspaces_own_server_needs_no_password_from_its_user(java, project, moda):
    try:
        moda("neo4j", "start")
        (status,) = json.loads(moda("neo4j", "status", "--format", "json").stdout)
        assert status["running"] and Path(status["password_file"]).stat().st_mode & 0o077 == 0
        assert "no knowledge graph" in moda("--neo4j", status["uri"], "info", status=1).stderr
        assert project.server.password_for(status["uri"].replace("127.0.0.1", "example.org")) is None
    finally:
        moda("neo4j", "stop")
    assert not project.server.status().running


def test_without_java_the_package_to_install_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    with pytest.raises(StoreError, match="openjdk-17"):
        LocalServer(tmp_path / "server").start()


def test_a_local_run_that_differs_only_in_its_groups_is_not_replaced_unasked(published, server, demo):
    def study(**groups):
        plain = Study.from_file(demo.simulation.study_file)
        return plain.model_copy(
            update={"name": "local", "samples": plain.samples.model_copy(update={"groups": groups})}
        )

    with Project(published.path, neo4j="") as local:
        local.run(study())
    with pytest.raises(StoreError, match="--replace"):
        published.run(study(disease=("healthy",), healthy=("disease",)))
