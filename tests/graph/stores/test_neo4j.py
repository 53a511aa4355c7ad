import json
import os
import runpy
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path

import neo4j
import psutil
import pytest
from writing import AWKWARD, graph_file, snapshot

from moda_graph import Project, StoreError, Study
from moda_graph.pipeline.snapshot import read_relationships
from moda_graph.stores import neo4j_load
from moda_graph.stores.local_server import LocalServer
from moda_graph.stores.neo4j_connection import Connection
from moda_graph.stores.neo4j_files import from_nodes
from moda_graph.workspace.workspace import now


def ask(driver, cypher):
    return driver.execute_query(cypher).records[0][0]


def test_kinds_and_hubs_are_labels(published, driver, demo):
    assert ask(driver, "MATCH (m:Molecule:Gene:Protein) RETURN count(m)") == 900
    assert ask(driver, "MATCH (m:Molecule:Metabolite) RETURN count(m)") == 120
    assert set(ask(driver, "MATCH (m:Hub) RETURN collect(m.id)")) == set(demo.run.hubs["id"])
    published.drop("demo")
    assert ask(driver, "MATCH (m:Hub|RunFile) RETURN count(m)") == 0


def test_a_replacement_leaves_its_own_files_and_no_others(published, driver):
    def stored():
        return from_nodes(ask(driver, "MATCH (file:RunFile) RETURN collect(file {.name, .content, .compression})"))

    before, run = stored(), published.store.runs.read("demo")
    run.record.published_at = now()
    del run.contents["losses.tsv"]
    run.contents["model.safetensors"] = changed = before["model.safetensors"][::-1]
    published.store.runs.write(run, replace=True)
    after = stored()
    assert after.pop("run.json") != before.pop("run.json") and before.pop("losses.tsv")
    assert after == before | {"model.safetensors": changed}
    assert ask(driver, "MATCH (file:RunFile) RETURN count(file)") == len(after) + 1


def test_a_colleague_with_an_empty_workspace_reads_and_adds_runs(published, server, demo, tmp_path):
    with Project(tmp_path / "colleague", neo4j=server.uri) as colleague:
        assert colleague.get_run().hubs.equals(demo.run.hubs)
        page = colleague.get_run().report().read_text()
        assert "There is no PCA" in page and all(f">{symbol}</" in page for symbol in demo.run.hubs["symbol"])
        colleague.run(demo.simulation.study_file, name="theirs")
    password = os.environ["NEO4J_PASSWORD"].split('"')[-1]
    for content in (path.read_bytes() for path in (tmp_path / "colleague").rglob("*") if path.is_file()):
        assert password.encode() not in content and json.dumps(password)[1:-1].encode() not in content
    assert not any(password in log.read_text() for log in Path(server.home, "logs").iterdir())
    assert published.runs()["name"].tolist() == ["demo", "theirs"]


def test_nothing_about_single_samples_reaches_the_server(published, driver, demo):
    files = from_nodes(ask(driver, "MATCH (f:RunFile) RETURN collect(f {.name, .content, .compression})"))
    assert (
        "scores.tsv" in files and not {"samples.safetensors", "values.parquet", "pca.tsv", "report.html"} & files.keys()
    )
    assert not any(
        b"P01-" in content or str(demo.simulation.study_file.parent).encode() in content for content in files.values()
    )


def test_two_people_write_at_once_and_a_third_never_sees_half_a_run(published, server, demo, tmp_path):
    def write(name):
        with Project(tmp_path / name, neo4j=server.uri) as own:
            files = own.store.read_run("demo")
            for _ in range(3):
                files.record.name, files.record.published_at = name, now()
                own.store.runs.write(files, replace=True)

    sizes = """
    MATCH (r:Run) RETURN COUNT { (r)-[:SCORED]->() } AS scored, COUNT { (r)<-[:FOUND_IN]-() } AS communities,
                         COUNT { (m:Hub) } AS hubs
    """
    seen = set()
    with ThreadPoolExecutor() as pool:
        writers = [pool.submit(write, name) for name in "ab"]
        while not all(each.done() for each in writers):
            seen |= set(published.query(sizes).itertuples(index=False, name=None))
    assert [each.result() for each in writers] == [None, None]
    assert seen == {(len(demo.run.scores), len(demo.run.communities), len(demo.run.hubs))}
    assert sorted(published.runs()["name"]) == ["a", "b", "demo"]


def test_two_follow_ups_at_once_are_both_kept_and_so_are_notes_on_the_run(published, server, driver, demo, tmp_path):
    driver.execute_query("MATCH (c:Community {rank: 1}) SET c.note = 'mine'")
    read, overtaken = published.store.read_run("demo"), []
    hubs = demo.run.hubs[["id", "score"]]

    def slow(current):
        if not overtaken:
            with Project(tmp_path / "colleague", neo4j=server.uri) as other:
                overtaken.append(other.store.runs.amend(read, lambda run: run.put_table("stability", hubs)))
        current.put_table("sensitivity", hubs.assign(hubs=1)[["hubs"]])

    published.store.runs.amend(read, slow)
    assert len(published.get_run().stability) == len(published.get_run().sensitivity) == len(demo.run.hubs)
    assert ask(driver, "MATCH (c:Community {rank: 1}) RETURN c.note") == "mine"


def test_a_reload_keeps_notes_on_relationships_and_users_own_are_never_analysed(published, driver, demo, tmp_path):
    before = read_relationships(published.store).height
    driver.execute_query("MATCH ()-[r:ACTS_ON]->() WITH r LIMIT 1 SET r.checked = true")
    driver.execute_query(
        "MATCH (a:Molecule {symbol: 'SIM1'}), (b:Molecule {symbol: 'SIM2'}) CREATE (:Run {title: 'not a MODA run'}), "
        "(a)-[:REGULATES {sources: ['our lab']}]->(b), (a)-[:REGULATES {sources: 'a hunch'}]->(b)"
    )
    noted = "MATCH ()-[r {checked: true}]->() RETURN collect(properties(r))"
    first = ask(driver, noted)
    published.build(graph_file(tmp_path, {}), replace_graph=True)
    assert ask(driver, noted) == [{"checked": True, "moda_retired": True}]
    published.build(demo.simulation.graph_file, replace_graph=True)
    assert ask(driver, noted) == first
    assert ask(driver, "MATCH ()-[r:REGULATES]->() WHERE r.sources IN [['our lab'], 'a hunch'] RETURN count(r)") == 2
    assert read_relationships(published.store).height == before
    published.use("demo")
    assert published.get_run().name == "demo"


def test_a_note_on_an_effect_stops_a_drop_and_a_users_own_fdr_outlives_it(published, driver):
    driver.execute_query("MATCH ()-[e:EFFECT]->() WITH e LIMIT 1 SET e.checked = true")
    driver.execute_query("MATCH (m:Molecule) WHERE m.omic IS NULL WITH m LIMIT 1 SET m.fdr = 'mine'")
    with pytest.raises(StoreError, match="notes on 1 of"):
        published.drop("demo")
    published.drop("demo", force=True)
    assert ask(driver, "MATCH (m:Molecule) RETURN collect(m.fdr)") == ["mine"]


def test_a_query_writes_only_when_told_to(published, moda, server, driver):
    note = ["query", "MATCH (m:Hub) SET m.note = $note", "-p", f"note={AWKWARD[2]}"]
    assert "--write" in moda("--neo4j", server.uri, *note, status=1).stderr
    assert ask(driver, "MATCH (m) RETURN count(m.note)") == 0
    assert "properties set" in moda("--neo4j", server.uri, *note, "--write").stdout
    assert ask(driver, "MATCH (m:Hub) RETURN collect(DISTINCT m.note)") == [AWKWARD[2]]
    assert "would be lost" in moda(*note, "--write", status=1).stderr


def test_a_build_replaces_a_servers_other_graph_only_when_asked(published, moda, server, monkeypatch, tmp_path):
    monkeypatch.setenv("NEO4J_URI", server.uri)
    before, theirs, other = snapshot(published.path), published.manifest(), graph_file(tmp_path, {})
    assert "--replace-graph" in moda("build", other, status=1).stderr
    assert published.manifest() == theirs
    assert snapshot(published.path) == before
    moda("build", other, "--replace-graph")
    assert published.manifest()["fingerprint"] != theirs["fingerprint"]


def test_procedures_that_change_the_server_need_write(published, driver, server):
    published.write("CALL gds.graph.project('theirs', 'Molecule', 'ACTS_ON')")
    for cypher in (
        "CALL gds.graph.export('theirs', {dbName: 'made'})",
        "call`gds` . graph /* hidden */ .`export`('theirs', {dbName: 'made'})",
        "\\u0043ALL gds.graph.export('theirs', {dbName: 'made'})",
        "CALL gds.graph.export.csv('theirs', {exportName: 'made'})",
        "RETURN COLLECT { CALL gds.graph.drop('theirs') YIELD graphName RETURN graphName }",
        "CALL gds.degree.mutate('theirs', {mutateProperty: 'made'})",
        "CALL gds.degree.write('theirs', {writeProperty: 'made'})",
        "MATCH (m:Hub) RETURN gds.graph.project('made', m)",
        "CALL db.stats.clear('QUERIES')",
        "SHOW TRANSACTIONS YIELD transactionId AS id TERMINATE TRANSACTIONS id YIELD message RETURN message",
    ):
        with pytest.raises(StoreError, match="--write"):
            published.query(cypher)
    assert not Path(server.home, "data/databases/made").exists()
    assert published.query("CALL gds.graph.list() YIELD graphName RETURN graphName")["graphName"].tolist() == ["theirs"]
    assert len(published.query("CALL gds.degree.stream('theirs') // not CALL gds.graph.drop")) == 1020
    assert (
        "Hub" in published.query("CALL () { CALL db.labels() YIELD label RETURN label } RETURN label")["label"].tolist()
    )
    published.write("CALL gds.graph.drop('theirs')")


@pytest.mark.parametrize("fits", [False, True])
def test_a_graph_beyond_aura_frees_limit_is_refused_before_it_is_loaded(
    server, driver, demo, tmp_path, monkeypatch, fits
):
    """A real server, made to refuse a commit in Aura's words."""
    empty = Project(tmp_path / "workspace", neo4j=server.uri)
    empty.build(graph_file(tmp_path, {}))
    before, real_run = empty.manifest(), neo4j_load.run

    def limited(transaction, name, /, **parameters):
        rows = real_run(transaction, name, **parameters)
        if not fits and real_run(transaction, "count_relationships")[0]["relationships"] > 1000:
            raise neo4j.exceptions.Neo4jError._hydrate_neo4j(
                code="Neo.ClientError.Transaction.TransactionHookFailed",
                message="You have exceeded the logical size limit of 1000 relationships in your database",
            )
        return rows

    monkeypatch.setattr(neo4j_load, "run", limited)
    monkeypatch.setattr(neo4j_load, "_AURA_FREE_RELATIONSHIPS", 1000)
    monkeypatch.setattr(Connection, "is_aura", lambda _: True)
    with nullcontext() if fits else pytest.raises(StoreError, match="at most 1,000 relationships on its plan"):
        empty.build(demo.simulation.graph_file, replace_graph=True)
    assert (empty.manifest() == before) is not fits
    assert ask(driver, "MATCH ()-[r]->() RETURN count(r)") == sum(empty.manifest()["relationships"].values())
    empty.close()


def test_routing_and_encryption_work(published, server, demo, monkeypatch):
    def hubs(scheme):
        with Project(published.path, neo4j=server.uri.replace("bolt", scheme)) as project:
            project.use("demo")
            return set(project.query("hubs")["id"])

    with pytest.raises(StoreError, match="certificate that this machine does not trust"):
        hubs("neo4j+s")
    assert hubs("neo4j") == hubs("neo4j+ssc") == set(demo.run.hubs["id"])
    monkeypatch.setenv("SSL_CERT_FILE", f"{server.home}/authority.pem")
    assert hubs("neo4j+s") == set(demo.run.hubs["id"])


def test_the_py2neo_example_reads_hubs_and_communities(published, server, demo, monkeypatch):
    monkeypatch.setenv("NEO4J_URI", server.uri)
    found = runpy.run_path(str(Path(__file__).parents[3] / "examples/py2neo_hubs.py"))
    found["graph"].service.connector.close()
    assert [hub["id"] for hub in found["hubs"]] == demo.run.scores.query("hub")["id"].tolist()
    assert set(found["communities"]["members"].explode()) == demo.found


def test_reloading_keeps_what_users_added(published, driver, tmp_path):
    driver.execute_query(
        "MATCH (a:Molecule {symbol: 'SIM1'}), (b:Molecule {symbol: 'SIM2'}), (c:Molecule {symbol: 'SIM3'}), "
        "(d:Molecule {symbol: 'SIM4'}) SET c.note = 'mine', d:Shortlist CREATE (a)-[:INTERACTS_WITH {mine: true}]->(b), (:Notebook)"
    )
    published.drop("demo")
    published.build(graph_file(tmp_path, {}), replace_graph=True)
    assert ask(driver, "MATCH ()-[r:INTERACTS_WITH]->() RETURN collect(r.mine)") == [True]
    assert sorted(ask(driver, "MATCH (m:Molecule {retired: true}) RETURN collect(m.symbol)")) == [
        "SIM1",
        "SIM2",
        "SIM3",
        "SIM4",
    ]
    assert ask(driver, "MATCH (n:Notebook) RETURN count(n)") == 1


def test_an_interrupted_load_is_reported_and_repaired(published, demo, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(neo4j_load, "_relationship_columns", lambda *_: 1 / 0)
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
    driver.execute_query("MATCH (state:Moda) SET state.format_version = 99")
    with pytest.raises(StoreError, match="format version 99"):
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


def test_a_workspaces_own_server_needs_no_password_from_its_user_and_stops_after_a_rename(
    java, project, moda, tmp_path
):
    assert "moda neo4j start" in moda("neo4j", "push", status=1).stderr
    (project.server.home / "conf").mkdir(parents=True)
    (project.server.home / "conf/own.conf").write_text("server.directories.plugins=none\n")
    server = project.server
    try:
        moda("neo4j", "start")
        (status,) = json.loads(moda("neo4j", "status", "--format", "json").stdout)
        process = psutil.Process(status["pid"])
        assert status["running"] and Path(status["password_file"]).stat().st_mode & 0o077 == 0
        assert "no knowledge graph" in moda("--neo4j", status["uri"], "info", status=1).stderr
        assert "added" in moda("neo4j", "push").stdout
        assert "lacks the Graph Data Science plugin" in moda("neo4j", "gds", status=1).stderr
        assert project.server.password_for(status["uri"].replace("127.0.0.1", "example.org")) is None

        copy = LocalServer(tmp_path / "another/neo4j")
        copy.home.mkdir(parents=True)
        shutil.copy(project.server.home / "server.json", copy.home)
        assert not copy.status().running
        server = Project(project.path.rename(tmp_path / "renamed")).server
        assert server.status().running
        server.stop()
        assert psutil.wait_procs([process], timeout=5)[1] == []
    finally:
        server.stop()


def test_a_neo4j_that_the_user_set_up_in_the_workspace_is_not_configured_anew(tmp_path):
    (settings := tmp_path / "neo4j/conf/neo4j.conf").parent.mkdir(parents=True)
    settings.write_text("mine")
    with pytest.raises(StoreError, match="not MODA's"):
        Project(tmp_path).server.start()
    assert settings.read_text() == "mine"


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
