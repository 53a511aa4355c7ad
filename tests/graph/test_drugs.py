"""A run's drugs: which they are, their order, and that they change nothing else."""

import json
import shutil
from types import SimpleNamespace

import openpyxl
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner
from source_files import drug, drugcentral
from writing import graph_file

import moda_cypher
from moda_graph import Project, StoreError
from moda_graph.cli import main
from moda_graph.pipeline.detect.drugs import drugs_for, targets_among
from moda_loaders.schema import DRUGS, conform

LONG = "a drug with a very long name, as antibodies that carry a toxin have"


def hubs(**directions):
    rows = {"id": list(directions), "symbol": list(directions), "direction": list(directions.values())}
    return pd.DataFrame(rows).assign(
        role="measured", contrast="a vs b", grade="finding", community=lambda t: t.index + 1
    )


def listed(targets, *rows, causes=None):
    """Each row has a drug, a target, whether that is a mechanism, a sign, an affinity, and perhaps a complex."""
    names = ["drug", "target", "mechanism", "sign", "affinity", "part_of"]
    drugs = pl.DataFrame([dict(zip(names, (*row, None), strict=False)) for row in rows])
    drugs = drugs.with_columns(drug_id="drug", genes=1 + pl.col("part_of").is_not_null())
    causes = targets.assign(rank=1)[:0] if causes is None else causes
    return drugs_for(targets_among(targets, causes), conform(drugs, DRUGS))


def test_an_action_opposes_only_a_known_change_the_other_way():
    signs = {"lowers": -1, "raises": 1, "binds": None}
    rows = [(name, target, True, sign, None) for name, sign in signs.items() for target in "UDNX"]
    table = listed(hubs(U="up", D="down", N=None), *rows)
    assert {(name, target): opposes for name, target, opposes in table.select("drug", "id", "opposes").rows()} == {
        ("lowers", "U"): True, ("lowers", "D"): False, ("lowers", "N"): None,
        ("raises", "U"): False, ("raises", "D"): True, ("raises", "N"): None,
        ("binds", "U"): None, ("binds", "D"): None, ("binds", "N"): None,
    }  # fmt: skip


def test_the_best_evidence_comes_first():
    best_first = [
        ("opposing mechanism", "F", True, -1, 5.0),
        ("opposing affinity", "E", False, -1, 7.0),
        ("binds", "D", False, None, 9.0),
        ("binds what fell", "C", False, None, 9.0),
        ("adds to the change", "B", True, 1, 9.0),
        ("weak", "A", False, -1, 5.9),
    ]
    table = listed(hubs(A="up", B="up", C="down", D="up", E="up", F="up"), *best_first[::-1])
    assert table.select("drug", "lead").rows() == [(row[0], place < 3) for place, row in enumerate(best_first)]


def test_no_target_drug_or_complex_floods_the_leads():
    rows = [(f"of A {n}", "A", True, -1, 9.0 - n / 10) for n in range(10)]
    rows += [("of B", "B", True, -1, 6.0), ("selective", "H", False, None, 7.0)]
    rows += [("of a complex", target, True, -1, None, "CDE") for target in "CDE"]
    rows += [("promiscuous", target, False, None, 9.0 - n / 10) for n, target in enumerate("DEFGH")]
    table = listed(hubs(**dict.fromkeys("ABCDEFGH", "up")), *rows)
    assert table.height == len(rows)
    assert table.filter("lead").select("drug", "id").rows() == [
        ("of A 0", "A"), ("of B", "B"), ("of a complex", "C"), ("of A 1", "A"), ("of A 2", "A"),
        ("promiscuous", "F"), ("selective", "H"), ("promiscuous", "D"), ("promiscuous", "E"),
    ]  # fmt: skip
    assert table.filter(drug="promiscuous", id="H")["stronger_targets"].item() == 4


def test_a_leading_cause_counts_with_its_activity_though_its_level_went_the_other_way():
    causes = hubs(A="down", B="up", C="up", D="up").assign(
        role="factor", rank=[1, 20, 21, 2], grade=["finding"] * 3 + ["changed"]
    )
    table = listed(hubs(A="up"), *(("lowers", target, True, -1, None) for target in "ABCD"), causes=causes)
    assert table.select("id", "role", "opposes").rows() == [("B", "factor", True), ("A", "factor", False)]


@pytest.fixture(scope="module")
def treated(demo, demo_workspace, tmp_path_factory):
    """The demo, run again on its graph with drugs: for a hub, and for a gene that is none."""
    path = shutil.copytree(demo_workspace, tmp_path_factory.mktemp("drugs") / "workspace")
    graph = path / demo.simulation.graph_file.relative_to(demo_workspace)
    hub = demo.run.hubs.query("measured and kind == 'protein' and direction == 'up'").iloc[0]
    other = demo.run.scores.query("not hub and kind == 'protein'")["symbol"].iloc[-1]
    rows = [
        drug("blocker", 1, hub["symbol"], "INHIBITOR", 8.5),
        drug(LONG, 2, f"{hub['symbol']}|{other}", "POSITIVE ALLOSTERIC MODULATOR", 6.2),
        drug("weak", 3, hub["symbol"], "", 4, False),
        drug("elsewhere", 4, other, "INHIBITOR"),
    ]
    graph.with_name("drugs.tsv").write_text(drugcentral(*rows))
    graph.write_text(graph.read_text().replace("[sources]", '[sources]\ndrugcentral = "drugs.tsv"'))
    with Project(path) as project:
        project.build(graph)
        run = project.run(path / demo.simulation.study_file.relative_to(demo_workspace), name="treated")
        yield SimpleNamespace(project=project, run=run, hub=hub)


def test_drugs_change_no_other_result(treated, demo):
    plain, files = (treated.project.store.read_run(name).contents for name in (demo.run.name, "treated"))
    assert set(files) - set(plain) == {"drugs.tsv", "drug_targets.parquet"}
    compared = [name for name in plain if name.endswith((".tsv", ".parquet", ".safetensors"))]
    assert len(compared) > 15 and [name for name in compared if plain[name] != files[name]] == []
    assert "blocker" not in str(treated.run.explain(treated.hub["symbol"]))


def test_the_command_and_the_workbook_give_them_as_leads(treated, tmp_path):
    def moda(*arguments):
        return CliRunner().invoke(main, ["-w", str(treated.project.path), "drugs", *arguments], catch_exceptions=False)

    rows = json.loads(moda("--format", "json", "--contrast", "Disease vs healthy").stdout)
    assert [(each["drug"], each["opposes"], each["evidence"], each["affinity"]) for each in rows] == [
        ("blocker", True, "mechanism", 8.5),
        (LONG, False, "mechanism", 6.2),
        ("weak", None, "affinity", 4),
    ]
    assert {(each["id"], each["direction"], *each["sources"]) for each in rows} == {(treated.hub["id"], "up", "drugcentral")}  # fmt: skip
    brief, whole = moda(), moda("--all")
    assert "MoA, 3.2 nM" in brief.stdout and "weak" not in brief.stdout and "And 2 more" in brief.stderr
    assert all(text in whole.stdout for text in ("100 µM", "630 nM", f"{treated.hub['symbol']}*"))
    assert max(map(len, whole.output.splitlines())) <= 100 and whole.stderr.count("protective") == 1
    assert "has no contrast" in moda("--contrast", "other").stderr
    assert "moda fetch drugcentral" in moda("--run", "demo").stderr

    workbook = openpyxl.load_workbook(treated.run.export(tmp_path, "xlsx")[0])
    assert [row[0] for row in workbook["Drugs"].values] == ["drug", "blocker", LONG, "weak"]
    assert "never advice on treatment" in str(list(workbook.worksheets[0].values))


def test_hubs_chosen_again_after_the_graph_has_changed_keep_their_drugs(treated, tmp_path):
    with Project(shutil.copytree(treated.project.path, tmp_path / "copy")) as project:
        project.build(graph_file(tmp_path, {}))
        pd.testing.assert_frame_equal(project.detect(hub_score=1).drugs, treated.run.drugs)
        with pytest.raises(StoreError, match="without drugs"):
            _ = project.get_run("demo").drugs


def test_a_colleague_gets_the_same_drugs_from_the_server_alone(treated, server, driver, demo, tmp_path):
    with Project(treated.project.path, neo4j=server.uri) as builder:
        builder.push("treated")
    with Project(tmp_path / "new", neo4j=server.uri) as colleague:
        pd.testing.assert_frame_equal(colleague.get_run().drugs, treated.run.drugs)
        pd.testing.assert_frame_equal(colleague.run(demo.simulation.study_file).drugs, treated.run.drugs)
    paths = driver.execute_query(moda_cypher.load("bloom/drugs")).records
    assert {(path.start_node["name"], path.end_node["id"]) for (path,) in paths} == {
        (name, treated.hub["id"]) for name in ("blocker", LONG)
    }
