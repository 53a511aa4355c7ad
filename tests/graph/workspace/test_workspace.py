import json
import shutil

import pandas as pd
import pytest
from writing import graph_file, snapshot

from moda_graph import Project, StoreError
from moda_graph.workspace.delimited import from_text, to_text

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


def test_a_replacement_that_was_cut_short_is_undone(project):
    before = snapshot(project.path)
    (project.path / "runs/demo").rename(project.path / "runs/.old-demo")
    (project.path / "runs/.new-demo").mkdir()
    (project.path / "runs/.new-demo/run.json").write_text("{")
    assert project.runs()["name"].tolist() == ["demo"]
    assert snapshot(project.path) == before


def test_replacing_a_run_keeps_a_users_own_files(project):
    (project.path / "runs/demo/notes").mkdir()
    (project.path / "runs/demo/notes/a.txt").write_text("mine")
    project.publish("demo", replace=True)
    assert (project.path / "runs/demo/notes/a.txt").read_text() == "mine"


def test_a_folder_called_graph_that_is_not_modas_is_not_replaced(tmp_path):
    (tmp_path / "graph").mkdir()
    (tmp_path / "graph/mine.txt").write_text("mine")
    with pytest.raises(StoreError, match="not MODA's"):
        Project(tmp_path).build(graph_file(tmp_path, {}))


@pytest.mark.parametrize("file", ["graph/manifest.json", "runs/demo/run.json"])
def test_a_later_format_is_refused(project, file):
    path = project.path / file
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 2}))
    with pytest.raises(StoreError, match="format version 2"):
        project.runs()


def test_text_stays_text_in_a_spreadsheet_and_comes_back_unchanged():
    names = ["=1+1", "'=x", "@a", "-b", "NA", "007", 'a\t"b"', "5'-AMP"]
    table = pd.DataFrame({"name": names, "score": -0.1, "hub": True, "communities": [[1, 2], *[[]] * 7]})
    assert to_text(table).splitlines()[1] == "'=1+1\t-0.1\ttrue\t1;2"
    pd.testing.assert_frame_equal(from_text(to_text(table).encode()), table)
