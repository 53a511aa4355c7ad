"""What the tests share: one Neo4j, one simulated graph and one trained run."""

import os
import shutil
from pathlib import Path

import neo4j
import pytest
from click.testing import CliRunner

from moda_graph import Project, StoreError
from moda_graph.cli import main
from moda_graph.demo import run_demo
from moda_graph.stores.local_server import LocalServer
from moda_graph.stores.neo4j_distribution import find_java

PASSWORD = 'a "test" pass\\word #1'


@pytest.fixture(scope="session", autouse=True)
def _no_outside_settings():
    with pytest.MonkeyPatch.context() as patch:
        for name in (
            "MODA_WORKSPACE",
            "MODA_MIRROR",
            "NEO4J_URI",
            "NEO4J_USERNAME",
            "NEO4J_PASSWORD",
            "NEO4J_DATABASE",
        ):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("MODA_TEST_DATA"):
        pytest.skip("MODA_TEST_DATA does not name the folder of real data")
    return Path(os.environ["MODA_TEST_DATA"])


@pytest.fixture(scope="session")
def java():
    try:
        return find_java()
    except StoreError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


@pytest.fixture(scope="session")
def server(java, tmp_path_factory):
    local = LocalServer(tmp_path_factory.mktemp("server"))
    try:
        yield local.start(PASSWORD)
    finally:
        local.stop()


@pytest.fixture
def driver(server, monkeypatch):
    """A plain driver on the emptied server, to act as another of its users."""
    monkeypatch.setenv("NEO4J_PASSWORD", PASSWORD)
    with neo4j.GraphDatabase.driver(server.uri, auth=("neo4j", PASSWORD), notifications_min_severity="OFF") as opened:
        opened.execute_query("MATCH (n) DETACH DELETE n")
        yield opened


@pytest.fixture(params=["embedded", "neo4j"])
def uri(request):
    """The address of an empty store of each kind."""
    if request.param == "embedded":
        return ""
    request.getfixturevalue("driver")
    return request.getfixturevalue("server").uri


@pytest.fixture
def empty(uri, tmp_path):
    with Project(tmp_path / "workspace", neo4j=uri) as project:
        yield project


@pytest.fixture(scope="session")
def demo_workspace(tmp_path_factory):
    return tmp_path_factory.mktemp("demo")


@pytest.fixture(scope="session")
def demo(demo_workspace):
    with Project(demo_workspace) as project:
        return run_demo(project)


@pytest.fixture
def project(demo, demo_workspace, tmp_path):
    """A copy of the demo's workspace, with its graph, its run and its input files."""
    with Project(shutil.copytree(demo_workspace, tmp_path / "copy")) as copy:
        yield copy


@pytest.fixture
def moda(project):
    """Runs a command in the copied workspace, and insists on its exit status."""

    def invoke(*arguments, status=0):
        result = CliRunner().invoke(main, ["-w", str(project.path), *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke
