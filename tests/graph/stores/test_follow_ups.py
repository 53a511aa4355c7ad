"""No validation, screen or note is lost unasked, whichever store and workspace it was made in."""

import pandas as pd
import pytest
from writing import graph_file

from moda_graph import Project, StoreError
from moda_graph.demo.simulation import simulate
from moda_graph.pipeline import publishing
from moda_graph.workspace.follow_ups import KNOCKOUT, STABILITY, VALIDATION, FollowUp


@pytest.fixture(autouse=True)
def _no_reports(monkeypatch):
    """Drawing them would take most of these tests' time."""
    monkeypatch.setattr(publishing, "add_report", lambda _: None)


@pytest.fixture
def colleague(published, server, tmp_path):
    with Project(tmp_path / "colleague", neo4j=server.uri) as project:
        yield project


def add(project, *arguments):
    publishing.amend(project.store, project.store.read_run("demo"), [FollowUp(*arguments)])


def validate(project, cohort, auc, **conditions):
    add(project, VALIDATION, cohort, conditions, {"validation": pd.DataFrame({"auc": [auc]})}, str(auc).encode())


def aucs(project):
    return dict(project.get_run("demo").validations[["cohort", "auc"]].to_numpy())


def test_validations_on_either_store_add_up(published, project, colleague):
    validate(project, "A", 0.6)
    validate(colleague, "C", 0.8)
    validate(published, "B", 0.7)
    assert aucs(project) == {"A": 0.6, "B": 0.7, "C": 0.8}
    assert aucs(colleague) == aucs(project)
    assert (project.path / "runs/demo/validation-A.svg").read_text() == "0.6"


@pytest.mark.parametrize("replace", [False, True])
def test_a_push_merges_follow_ups_and_keeps_notes(published, project, colleague, replace):
    colleague.write("MATCH (n:Community {rank: 1}), (f:RunFile {name: 'run.json'}) SET n.note = 1, f.note = 1")
    for each, value in ((colleague, 0.6), (project, 0.7)):
        validate(each, "A", value)
        add(each, STABILITY, "", {}, {"stability": pd.DataFrame({"patients": [value]})})
    assert published.push(replace=replace)["status"].tolist() == ["already there", "updated"]
    assert published.push(replace=replace)["status"].tolist() == ["already there"] * 2
    assert aucs(colleague) == {"A": 0.7, "A (earlier 1)": 0.6}
    assert colleague.store.read_run("demo").table("stability (earlier 1)")["patients"].tolist() == [0.6]
    assert len(colleague.query("MATCH (n {note: 1}) RETURN n.note")) == 2


def test_a_run_on_neo4j_does_not_replace_the_workspaces_validated_one(project, demo, server, driver):
    validate(project, "A", 0.6)
    with Project(project.path, neo4j=server.uri) as remote:
        remote.build(demo.simulation.graph_file)
        with pytest.raises(StoreError, match=r"the validation 'A'.*--replace"):
            remote.run(demo.simulation.study_file)
    assert aucs(project) == {"A": 0.6}


def test_a_colleagues_validation_stops_a_replacement_and_a_drop(published, project, colleague, demo):
    validate(colleague, "theirs", 0.6)
    project.publish("demo", replace=True)
    for erase in (
        lambda: published.push(replace=True),
        lambda: published.run(demo.simulation.study_file, replace=True),
        lambda: published.drop("demo"),
    ):
        with pytest.raises(StoreError, match=r"the validation 'theirs'.*--force"):
            erase()
    assert aucs(colleague) == {"theirs": 0.6}
    published.drop("demo", force=True)
    assert published.push()["status"].tolist() == ["already there", "added"]


def test_notes_on_a_runs_parts_stop_a_replacement_and_one_on_the_run_outlives_it(published, project):
    project.publish("demo", replace=True)
    for part, note, undo in (
        ("(n:Community {rank: 1})", "SET n.note = 1", "REMOVE n.note"),
        ("(n:Community {rank: 1})", "SET n:Favourite", "REMOVE n:Favourite"),
        ("(n:Community {rank: 1})", "CREATE (:Note)-[:ABOUT]->(n)", "MATCH (n)-[r:ABOUT]-() DELETE r"),
        ("()-[n:SCORED]->({symbol: 'SIM713'})", "SET n.note = 1", "REMOVE n.note"),
    ):
        published.write(f"MATCH {part} {note}")
        with pytest.raises(StoreError, match="notes on 1 of"):
            published.push(replace=True)
        published.write(f"MATCH {part} {undo}")
    published.write("MATCH (run:Run) SET run.note = 'mine'")
    published.push(replace=True)
    assert published.query("MATCH (run:Run) RETURN run.note AS note")["note"].tolist() == ["mine"]
    with pytest.raises(StoreError, match="notes on 1 of"):
        published.drop("demo")


def test_replacing_a_run_names_ones_own_follow_ups_that_go_with_it(published, project, capsys):
    validate(published, "mine", 0.6)
    project.detect()
    project.publish(replace=True)
    assert "with it the validation 'mine'" in capsys.readouterr().err
    published.push(replace=True)
    assert "with it the validation 'mine'" in capsys.readouterr().err


def test_a_note_on_a_knockout_outlives_later_follow_ups(published):
    names = {"gene": "g", "metabolite": "m", "metabolite_symbol": "m", "group": "disease"}
    link = pd.DataFrame([{"gene_id": "hgnc:900001", "metabolite_id": "kegg.compound:C90001"} | names])
    add(published, KNOCKOUT, "m", {}, {"knockouts": link.assign(loss=0.5)})
    published.write("MATCH ()-[k:CONTROLS]->() SET k.note = 'mine'")
    add(published, KNOCKOUT, "m", {}, {"knockouts": link.assign(loss=0.9)})
    (found,) = published.query("MATCH ()-[k:CONTROLS]->() RETURN k")["k"]
    assert found == {"run": "demo", "screen": "m", "sample_group": "disease", "loss": 0.9, "note": "mine"}


def test_only_a_repeat_of_ones_own_validation_replaces_it(project, tmp_path, capsys):
    validate(project, "A", 0.5)
    validate(project, "A", 0.6)
    assert "replaces your earlier result" in capsys.readouterr().err
    validate(project, "A", 0.7, inputs="other files")
    project.build(graph_file(tmp_path, {}))
    validate(project, "A", 0.8, inputs="other files")
    assert "kept as the validation 'A (earlier 2)'" in capsys.readouterr().err
    assert aucs(project) == {"A": 0.8, "A (earlier 1)": 0.6, "A (earlier 2)": 0.7}


def test_a_real_validation_on_a_rebuilt_graph_keeps_the_earlier_one_and_the_report_shows_both(project, moda, tmp_path):
    other = simulate(tmp_path / "other", 1, rna_only=True)
    moda("validate", other.study_file)
    first = project.get_run().validations
    project.build(other.graph_file)
    assert "kept as the validation 'demo (earlier 1)'" in moda("validate", other.study_file).stderr
    kept = project.get_run().validations.query("cohort == 'demo (earlier 1)'")
    assert kept["auc"].tolist() == pytest.approx(first["auc"].tolist())
    assert "ROC and calibration: demo (earlier 1)" in project.get_run().report().read_text()
