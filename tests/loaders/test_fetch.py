"""`moda fetch` against a server on loopback that stands in for every publisher."""

import json
import ssl
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import pairwise

import pytest
import trustme
from click.testing import CliRunner
from source_files import HURI, LICENSED, OPEN
from writing import snapshot

from moda_graph.cli import main
from moda_loaders import download
from moda_loaders.fetch import fetch_sources

pytestmark = pytest.mark.slow


@pytest.fixture
def site(serve, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return serve(lambda path, _: next((each for end, each in (OPEN | LICENSED).items() if path.endswith(end)), 404))


def moda(*arguments, status=0):
    result = CliRunner().invoke(main, [*arguments, "--format", "json"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return {row["source"]: row for row in json.loads(result.stdout or "[]")}, result.stderr


def test_fetch_then_build_gives_a_full_graph_from_open_sources_alone(site, tmp_path):
    fetched, _ = moda("fetch")
    assert {key: row["status"] for key, row in fetched.items() if not row["ready"]} == {
        "kegg": "needs licence",
        "brenda": "needs licence",
        "hmdb": "manual",
    }
    assert (
        "hmdb.ca" in fetched["hmdb"]["note"]
        and str(tmp_path / "moda-workspace/sources/hmdb") in fetched["hmdb"]["note"]
    )
    assert not [path for path, *_ in site.calls if "kegg" in path or "brenda" in path]
    built, totals = moda("build")
    assert len(built) == 18 and all(kind in totals for kind in ("enzyme", "gene", "metabolite", "mirna", "protein"))
    listed, _ = moda("sources")
    assert (listed["huri"]["status"], listed["huri"]["version"], listed["kegg"]["status"]) == (
        "in graph",
        "2020",
        "needs licence",
    )
    assert listed["hgnc"]["version"].startswith("fetched 20")
    assert (listed["hpa"]["status"], listed["hpa"]["version"], listed["reznik"]["status"]) == (
        "in graph",
        "23",
        "in graph",
    )
    tables = [line for line in totals.splitlines() if line.startswith("Atlas table")]
    assert len(tables) == 12 and all(line.endswith("6 samples, public") for line in tables)


def test_licensed_sources_need_a_yes_and_kegg_is_throttled(site):
    assert "--accept-licence kegg" in moda("fetch", "kegg", status=1)[1] and not site.calls
    moda("fetch", "hgnc", "--accept-licence", "kegg", "--accept-licence", "brenda")
    times = [moment for path, moment, _ in site.calls if "kegg" in path]
    assert len(times) == 12 and min(later - earlier for earlier, later in pairwise(times)) > 1 / 3
    assert [body for path, _, body in site.calls if "brenda" in path] == [b"dlfile=dl-textfile&accept-license=1"]
    built, _ = moda("build")
    assert (built["kegg"]["version"], built["kegg"]["relationships"], built["brenda"]["relationships"]) == (
        "119.0",
        4,
        1,
    )


def test_only_what_is_missing_or_changed_is_fetched_again(site, tmp_path):
    moda("fetch", "hgnc", "huri")
    site.calls.clear()
    (tmp_path / "moda-workspace/sources/huri/HuRI.tsv").write_text("damaged")
    fetched, _ = moda("fetch", "hgnc", "huri")
    assert (fetched["hgnc"]["status"], len(site.calls)) == ("cached", 1)
    assert (tmp_path / "moda-workspace/sources/huri/HuRI.tsv").read_text() == HURI


@pytest.mark.parametrize("fault", [500, 429, "broken"])
def test_a_passing_fault_is_retried(site, fault):
    site.faults["HuRI.tsv"] = [fault]
    assert moda("fetch", "huri")[0]["huri"]["status"] == "downloaded"


@pytest.mark.parametrize(
    ("source", "end", "faults", "message"),
    [
        ("huri", "HuRI.tsv", [403], "refused (403)"),
        ("huri", "HuRI.tsv", [404], "(404)"),
        ("huri", "HuRI.tsv", [500, 500], "500"),
        ("huri", "HuRI.tsv", ["broken", "broken"], "breaking off"),
        ("huri", "HuRI.tsv", [""], "empty"),
        ("irefindex", ".zip", ["<!DOCTYPE html><p>Are you human?"], "web page"),
        ("irefindex", ".zip", [OPEN["2023.txt.zip"][:-30]], "cut short"),
        (
            "omnipath",
            "/interactions",
            ["Something is not entirely good:\nbad argument"],
            "error message from the server",
        ),
    ],
)
def test_a_failing_source_is_named_stops_no_other_and_spoils_nothing(site, tmp_path, source, end, faults, message):
    site.faults[end] = list(faults)
    _, errors = moda("fetch", source, "trrust", status=1)
    assert f"Error: Source '{source}'" in errors and message in errors
    assert list(tomllib.loads((tmp_path / "graph.toml").read_text())["sources"]) == ["trrust"]
    moda("fetch", source)
    before = {name: digest for name, digest in snapshot(tmp_path).items() if ".partial" not in name}
    site.faults[end] = list(faults)
    moda("fetch", source, "--update", status=1)
    assert before.items() <= snapshot(tmp_path).items()


def test_a_users_graph_file_and_hand_placed_files_are_kept(site, tmp_path):
    mine = '# mine\n[sources]\nhuri = "elsewhere.tsv"  # newer\n\n[edge_lists]\nlab = "lab.tsv"\n'
    (tmp_path / "graph.toml").write_text(mine)
    (tmp_path / "moda-workspace/sources/hmdb").mkdir(parents=True)
    (tmp_path / "moda-workspace/sources/hmdb/hmdb_metabolites.zip").write_text("by hand")
    moda("fetch", "huri", "hmdb")
    assert (tmp_path / "graph.toml").read_text() == mine.replace(
        "newer\n", 'newer\nhmdb = "moda-workspace/sources/hmdb"\n'
    )


@pytest.mark.parametrize("fault", [404, 403, "<html>Moved</html>"])
def test_a_missing_optional_file_stops_neither_fetch_nor_build(site, fault):
    site.faults["mirna_mature.txt"] = [fault]
    fetched, _ = moda("fetch", "hgnc", "mirbase", "mirtarbase")
    assert "mirna_mature.txt" in fetched["mirbase"]["note"]
    assert moda("build")[0]["mirtarbase"]["relationships"] == 1


def test_without_mirbase_the_build_says_so(site):
    moda("fetch", "hgnc", "mirtarbase")
    assert "moda fetch mirbase" in moda("build", status=1)[1]


def test_a_certificate_that_cannot_be_verified_is_never_accepted(tmp_path, monkeypatch):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(context)
    monkeypatch.setattr(download, "RETRIES", 0)
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.handle_request, daemon=True).start()
        (outcome,) = fetch_sources(tmp_path, ["mirtarbase"], mirror=f"https://127.0.0.1:{server.server_port}")
    assert outcome.status == "failed"
    assert f"Download it in a browser to {tmp_path / 'mirtarbase/miRTarBase_SE_WR.csv'}" in outcome.note


def test_sets_are_listed_in_their_own_sections_unless_the_key_is_in_use(site, tmp_path):
    (tmp_path / "graph.toml").write_text('[cross_references]\nrefmet = "ids.tsv"\n')
    moda("fetch", "hgnc", "hallmarks", "refmet")
    assert tomllib.loads((tmp_path / "graph.toml").read_text()) == {
        "cross_references": {"refmet": "ids.tsv"},
        "sources": {"hgnc": "moda-workspace/sources/hgnc"},
        "gene_sets": {"hallmarks": "moda-workspace/sources/hallmarks"},
    }
