import json
import os
import re
import shutil
import stat
import subprocess
import sys

import ladybug
import pandas as pd
import pytest
from writing import graph_file, snapshot

from moda_graph import Project, StoreError
from moda_graph.results import catalogue
from moda_graph.workspace import atomic
from moda_graph.workspace.delimited import from_text, to_text
from moda_graph.workspace.workspace import Workspace

HUBS = "MATCH (m:Molecule) WHERE m.is_hub RETURN m.id AS id"


@pytest.mark.parametrize("damage", ["delete", "overwrite", "one byte", "cut short"])
def test_a_lost_or_damaged_index_is_rebuilt(project, demo, damage):
    if damage == "delete":
        shutil.rmtree(project.path / ".index")
    for file in project.path.glob(".index/*.lbug"):
        with file.open("r+b") as opened:
            opened.seek(0 if damage == "overwrite" else file.stat().st_size // 2)
            opened.truncate() if damage == "cut short" else opened.write(
                b"\xa5" * (1 if damage == "one byte" else 20_000)
            )
    assert set(project.query(HUBS)["id"]) == set(demo.run.hubs["id"])


def test_a_replacement_that_an_earlier_release_left_halfway_is_undone(project):
    before = snapshot(project.path)
    (project.path / "runs/demo").rename(project.path / "runs/.old-demo")
    (project.path / "runs/.new-demo").mkdir()
    (project.path / "runs/.new-demo/run.json").write_text("{")
    assert project.runs()["name"].tolist() == ["demo"]
    assert snapshot(project.path) == before


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_build_keeps_other_files_in_the_graphs_folder_even_those_that_it_reads(project):
    files = shutil.copytree(project.path / "simulated", project.path / "graph", dirs_exist_ok=True)
    project.build(files / "graph.toml")
    assert snapshot(project.path / "simulated").items() <= snapshot(files).items()


def test_replacing_and_dropping_a_run_leave_a_users_files_links_and_permissions(project, tmp_path):
    folder = project.path / "runs/demo"
    (folder / "empty").mkdir()
    (folder / "notes.txt").write_text("mine")
    links = {"to a file": "notes.txt", "to a folder": str(tmp_path), "to nothing": "gone"}
    for name, target in links.items():
        (folder / name).symlink_to(target)
    modes = {".": 0o700, "notes.txt": 0o400, "scores.tsv": 0o640, "samples.safetensors": 0o600}
    for name, each in modes.items():
        (folder / name).chmod(each)
    project.publish("demo", replace=True)
    assert {name: mode(folder / name) for name in modes} == modes
    project.drop("demo")
    assert project.runs().empty
    assert {path.name for path in folder.iterdir()} == {"empty", "notes.txt", *links}
    assert {name: str((folder / name).readlink()) for name in links} == links


def test_per_sample_files_are_private_from_the_start_and_once_rewritten(project):
    private = [project.path / "runs/demo" / name for name in ("samples.safetensors", "pca.tsv", "report.html")]
    assert list(map(mode, private)) == [0o600] * 3
    for path in private:
        path.chmod(0o644)
    project.publish("demo", replace=True)
    assert list(map(mode, private)) == [0o600] * 3


def test_the_cache_is_private_and_forgets_what_is_damaged_or_long_unused(tmp_path):
    workspace = Workspace(tmp_path)
    first = workspace.memory.cache(random_bytes)(100_000)
    assert workspace.memory.cache(random_bytes)(100_000) == first
    assert [mode(folder) for folder in (tmp_path / ".cache").iterdir()] == [0o700]
    (entry,) = tmp_path.glob(".cache/**/output.pkl")
    content = bytearray(entry.read_bytes())
    content[50_000] ^= 1
    entry.write_bytes(content)
    assert workspace.memory.cache(random_bytes)(100_000)[:100] != first[:100]
    os.utime(entry, (0, 0))
    assert not workspace.memory.cache(random_bytes).check_call_in_cache(100_000)


def random_bytes(count):
    return os.urandom(count)


def test_dropping_a_link_to_a_run_leaves_that_run(project):
    before = snapshot(project.path)
    (project.path / "runs/alias").symlink_to("demo")
    project.drop("alias")
    assert snapshot(project.path) == before


@pytest.mark.parametrize("is_workspace", [False, True])
def test_entries_that_only_look_like_leftovers_stay(project, tmp_path, is_workspace):
    folder = project.path if is_workspace else tmp_path / "home"
    names = [".new-ideas.txt", ".old-thesis/a", "runs/.old-demo/run.json", "drafts/.new-x/a", ".index/staged notes"]
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("mine")
    before = set(folder.iterdir())
    with Project(folder) as opened:
        if is_workspace:
            opened.publish("demo", replace=True)
        else:
            assert not opened.store.has_graph()
    assert [(folder / name).read_text() for name in names] == ["mine"] * len(names)
    assert set(folder.iterdir()) == before


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("runs/copy/scores.tsv", ["publish", "--name", "copy"]),
        ("comparison.svg", ["compare"]),
        ("simulated/study.toml", ["demo"]),
    ],
)
def test_a_users_file_of_a_name_that_moda_needs_is_not_replaced(project, moda, name, command):
    shutil.copytree(project.path / "runs/demo", project.path / "runs/second")
    (path := project.path / name).parent.mkdir(exist_ok=True)
    path.write_text("mine")
    assert str(path) in moda(*command, status=1).stderr
    assert path.read_text() == "mine"


def test_modas_own_heat_maps_are_drawn_anew(project, moda):
    for name in ("second", "third"):
        shutil.copytree(project.path / "runs/demo", project.path / "runs" / name)
        moda("compare")
    assert "third" in (project.path / "comparison.svg").read_text()


def test_a_change_that_was_committed_and_cut_short_is_finished(project, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(atomic, "recover", lambda _: None)
        project.drop("demo")
    assert project.runs().empty
    assert not (project.path / "runs/demo").exists()


def test_a_read_only_workspace_is_read_without_its_index_or_anothers_private_files(project, demo, tmp_path):
    shutil.rmtree(project.path / ".index")
    for path in [project.path, *project.path.rglob("*")]:
        path.chmod(0o555 if path.is_dir() else 0 if "runs" in path.parts and catalogue.is_private(path.name) else 0o444)
    (scratch := tmp_path / "scratch").mkdir()
    script = f"""
from moda_graph import Project
with Project({str(project.path)!r}) as project:
    print(len(project.query({HUBS!r})), len(project.get_run().hubs))
    project.drop("demo")
"""
    # Permissions bind root only without these capabilities.
    as_user = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []
    environment = os.environ | {"TMPDIR": str(scratch)}
    outcome = subprocess.run([*as_user, sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert outcome.stdout.split() == [str(len(demo.run.hubs))] * 2, outcome.stderr
    assert "is read-only" in outcome.stderr
    assert list(scratch.iterdir()) == []


def test_an_index_of_another_ladybug_is_never_opened(project, demo, monkeypatch):
    earlier = set(project.path.glob(".index/*"))
    monkeypatch.setattr(ladybug, "__version__", "0.0.1", raising=False)
    assert len(project.query(HUBS)) == len(demo.run.hubs)
    assert earlier.isdisjoint(project.path.glob(".index/*"))


@pytest.mark.parametrize("returned", ["t.sources", "t"])
def test_a_cycle_that_would_crash_ladybug_is_refused_and_the_remedy_works(project, returned):
    path = "MATCH (a:Molecule)-[:INTERACTS_WITH]->(:Molecule)-[:INTERACTS_WITH]->(c:Molecule)"
    closing = "(a)-[t:INTERACTS_WITH]->(c) RETURN"
    with pytest.raises(StoreError, match="after a WITH"):
        project.query(f"{path}, {closing} {returned}")
    triangles = project.query(f"{path}, {closing} type(t), t.sign")
    assert len(project.query(f"{path} WITH a, c MATCH {closing} {returned}")) == len(triangles)


def test_a_ladybug_that_does_not_load_is_one_message(moda, monkeypatch):
    monkeypatch.setitem(sys.modules, "ladybug._lbug", None)
    (line,) = moda("hubs", status=1).stderr.splitlines()
    assert re.search("LadybugDB, cannot be loaded .* pip install .* --neo4j", line)


def test_a_heading_stays_text_in_a_spreadsheet_and_comes_back_unchanged():
    table = pd.DataFrame({"id": ["hgnc:1"], "=1+1": 0.5, "-/-": 1.5, "'@a": 2.5})
    assert to_text(table).splitlines()[0] == "id\t'=1+1\t'-/-\t''@a"
    pd.testing.assert_frame_equal(from_text(to_text(table).encode(), catalogue.table("expression")), table)


def test_a_folder_called_graph_that_is_not_modas_is_not_replaced(tmp_path):
    (tmp_path / "graph").mkdir()
    (tmp_path / "graph/mine.txt").write_text("mine")
    with pytest.raises(StoreError, match="not MODA's"):
        Project(tmp_path).build(graph_file(tmp_path, {}))


@pytest.mark.parametrize("file", ["graph/manifest.json", "runs/demo/run.json"])
def test_a_later_format_is_refused(project, file):
    path = project.path / file
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 3}))
    with pytest.raises(StoreError, match="format version 3"):
        project.runs()


def test_text_stays_text_in_a_spreadsheet_and_comes_back_unchanged():
    names = ["=1+1", "'=x", "@a", "-b", "NA", "007", 'a\t"b"', "5'-AMP"]
    table = pd.DataFrame({"name": names, "score": -0.1, "hub": True, "communities": [[1, 2], *[[]] * 7]})
    assert to_text(table).splitlines()[1] == "'=1+1\t-0.1\ttrue\t1;2"
    pd.testing.assert_frame_equal(from_text(to_text(table).encode(), catalogue.table("scores")), table)


def test_a_nearly_full_disk_gets_no_cache(project, monkeypatch):
    """joblib would stop with a traceback, where it cannot write a function's code."""
    workspace = project.store.workspace
    assert workspace.memory.location is not None
    usage = shutil.disk_usage(project.path)._replace(free=100_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    assert workspace.memory.location is None
