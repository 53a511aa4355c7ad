"""What the tests share: one Neo4j, one simulated graph and one trained run."""

import gc
import os
import shutil
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import hypothesis
import neo4j
import pytest
import trustme
from click.testing import CliRunner
from playwright.sync_api import sync_playwright
from publishers import mirror
from writing import AWKWARD

from moda_graph import Project, StoreError
from moda_graph.cli import main
from moda_graph.demo import run_demo
from moda_graph.stores.local_server import LocalServer
from moda_graph.stores.neo4j_distribution import find_java
from moda_loaders import download

PASSWORD = 'a "test" pass\\word #1'
SLOW_FIXTURES = {"java", "chromium", "real_data", "demo"}

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
hypothesis.settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    """An archive holds the time that it was made, and every process must give a test the same name."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Of several processes, one takes every test that needs the server, and each module stays with its fixtures.

    A test is slow if it needs anything slow to set up, or says so itself.
    """
    for item in items:
        store = item.callspec.params.get("uri") if hasattr(item, "callspec") else None
        needs_server = "server" in item.fixturenames or store == "neo4j"
        item.add_marker(pytest.mark.xdist_group("neo4j" if needs_server else item.path.stem))
        if needs_server or SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    """As the command does: the libraries' millions of lasting objects need not be scanned again and again."""
    gc.freeze()
    gc.set_threshold(200_000, 50, 100)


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
        # Java's optimising compiler costs a short-lived server more than it saves.
        patch.setenv("JDK_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1")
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
    """It also answers TLS, with a certificate from the authority in its `authority.pem`."""
    local, authority = LocalServer(tmp_path_factory.mktemp("server")), trustme.CA()
    for folder in ("conf", "certificates/bolt"):
        (local.home / folder).mkdir(parents=True)
    certificate = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(local.home / "authority.pem")
    certificate.private_key_pem.write_to_path(local.home / "certificates/bolt/private.key")
    certificate.cert_chain_pems[0].write_to_path(local.home / "certificates/bolt/public.crt")
    (local.home / "conf/own.conf").write_text("dbms.ssl.policy.bolt.enabled=true\nserver.bolt.tls_level=OPTIONAL\n")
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
    """Of RNA alone, so that tests can add the omics and sets that they are about."""
    with Project(demo_workspace) as project:
        return run_demo(project, rna_only=True)


@pytest.fixture(scope="session")
def full_demo(demo, demo_workspace, tmp_path_factory):
    """The demo as users get it, made in a workspace that holds an earlier one."""
    with Project(shutil.copytree(demo_workspace, tmp_path_factory.mktemp("full") / "workspace")) as project:
        return SimpleNamespace(outcome=run_demo(project), path=project.path)


@pytest.fixture
def project(demo, demo_workspace, tmp_path):
    """A copy of the demo's workspace, with its graph, its run and its input files."""
    with Project(shutil.copytree(demo_workspace, tmp_path / "copy")) as copy:
        yield copy


@pytest.fixture
def published(project, server, driver):
    """That workspace, pushed to the server."""
    with Project(project.path, neo4j=server.uri) as remote:
        remote.push()
        yield remote


@pytest.fixture(scope="session")
def annotated(demo, tmp_path_factory):
    """The demo with Reactome and awkward names. The planted genes are a pathway, under an overview that holds them
    too, and the others are pathways by their number."""
    folder = shutil.copytree(demo.simulation.graph_file.parent, tmp_path_factory.mktemp("annotated") / "files")
    renamed = dict(zip(demo.run.hubs["symbol"], AWKWARD, strict=False))
    genes = (folder / "genes.tsv").read_text()
    for symbol, name in renamed.items():
        genes = genes.replace(f"\t{symbol}\tsimulated gene {symbol[3:]}\t", f"\t{symbol}\t{name}\t")
    (folder / "genes.tsv").write_text(genes)
    planted = sorted(each for each in demo.simulation.planted if each.startswith("SIM"))
    sets = {"Overview": planted, "Planted": planted} | {
        f"Other {n}": [f"SIM{m}" for m in range(n, 901, 20)] for n in range(1, 21)
    }
    (folder / "reactome").mkdir()
    lines = (
        "\t".join([name, f"R-HSA-{number}", *genes]) + "\n" for number, (name, genes) in enumerate(sets.items(), 1)
    )
    (folder / "reactome/sets.gmt").write_text("".join(lines))
    (folder / "reactome/relation.txt").write_text("R-HSA-1\tR-HSA-2\n")
    graph = folder / "graph.toml"
    graph.write_text(graph.read_text().replace("[sources]", '[sources]\nreactome = "reactome"'))
    with Project(folder.parent / "workspace") as project:
        project.build(graph)
        run = project.run(folder / "study.toml", name=AWKWARD[0])
        return SimpleNamespace(
            graph=graph, run=run, files=project.store.read_run(run.name), path=project.path, renamed=renamed
        )


@pytest.fixture(scope="module")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    # No name resolves, so neither the browser nor a page can reach another host.
    flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path, args=flags) as browser:
        yield browser


@pytest.fixture
def moda(project):
    """Runs a command in the copied workspace, and insists on its exit status."""

    def invoke(*arguments, status=0):
        result = CliRunner().invoke(main, ["-w", str(project.path), *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture
def serve(monkeypatch):
    """Starts a `mirror`, for the rest of the test."""
    monkeypatch.setattr(download, "RETRIES", 1)
    with ExitStack() as stack:
        yield lambda answer: stack.enter_context(mirror(answer))
