import csv
import io
import json
import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner
from regrading import as_only_changed
from writing import snapshot

from moda_graph import Project
from moda_graph.cli import main


def test_help_imports_nothing_heavy():
    script = "import sys; from moda_graph.cli import main; main(['--help'], standalone_mode=False); print(*sys.modules)"
    imported = set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    )
    assert "click" in imported and not imported & {"torch", "pandas", "polars", "numpy", "ladybug"}


def test_every_format_gives_the_same_hubs(moda, demo):
    expected = demo.run.hubs["symbol"].tolist()
    assert [row["symbol"] for row in json.loads(moda("hubs", "--format", "json").stdout)] == expected
    for form, delimiter in (("csv", ","), ("tsv", "\t")):
        rows = list(csv.DictReader(io.StringIO(moda("hubs", "--format", form).stdout), delimiter=delimiter))
        assert [row["symbol"] for row in rows] == expected and {row["measured"] for row in rows} == {"true", "false"}
    drawn = moda("hubs").stdout.splitlines()[2:]
    for line, hub in zip(drawn, demo.run.hubs.itertuples(), strict=True):
        assert line.startswith(hub.name if hub.kind == "metabolite" else hub.symbol)
        assert hub.role in line and hub.grade in line and (" up " in line) == (hub.direction == "up")


def test_communities_draws_the_leading_rows_and_other_formats_give_all(moda, project):
    run = project.store.read_run("demo")
    best = run.table("communities").head(1).to_dict("records")[0] | {"name": "A very long name " * 9}
    rows = [best | {"community": n, "rank": n, "family": "gene"} for n in range(1, 41)]
    rows[-1] |= {"family": "metabolite", "grade": "changed", "disease_related": False}
    run.put_table("communities", pd.DataFrame(rows))
    project.store.runs.write(run, replace=True)

    result = moda("communities")
    assert [int(line.split()[0]) for line in result.stdout.splitlines()[2:]] == [*range(1, 21), 40]
    assert max(map(len, result.stdout.splitlines())) == 100
    assert "And 19 more" in result.stderr and "does not stand out" in result.stderr
    assert len(moda("communities", "--all").stdout.splitlines()) == 2 + 40
    assert [row["name"] for row in json.loads(moda("communities", "--format", "json").stdout)] == [best["name"]] * 40


def test_processes_names_the_planted_pathway_first(annotated):
    def processes(*options):
        return CliRunner().invoke(main, ["-w", str(annotated.path), "processes", *options], catch_exceptions=False)

    assert processes().stdout.splitlines()[2].split()[:4] == ["Planted", "reactome", "up", "finding"]
    assert f"And {len(annotated.run.processes) - 10} more" in processes().stderr
    every = json.loads(processes("--contrast", "Disease vs healthy", "--format", "json").stdout)
    assert len(every) == len(annotated.run.processes)
    assert "it has 'disease vs healthy'" in processes("--contrast", "late").stderr
    assert "  processes: 1 finding" in annotated.run.summary()
    assert "\nPlanted is up in disease vs healthy: " in annotated.run.summary()


def test_effects_and_processes_alone_have_a_summary(annotated):
    with Project(annotated.path, neo4j="") as project:
        summary = repr(project.analyse_sets(annotated.graph.with_name("study.toml")))
    assert "Planted is up in disease vs healthy: " in summary and "communit" not in summary


def test_what_only_changed_is_neither_a_finding_nor_nothing(moda, project):
    project.store.runs.write(as_only_changed(project.store.read_run("demo")), replace=True)
    run = project.get_run()
    assert "communities: 1 changed, and none is shown to stand out" in run.summary()
    assert "up in disease vs healthy (not shown to stand out)" in run.summary()
    assert "No community is significant" not in run.summary()
    assert all(" changed " in line for line in moda("hubs").stdout.splitlines()[2:])
    assert "only changed." in run.explain(run.hubs["id"][0]).summary()


def test_a_query_takes_parameters(moda):
    cypher = "MATCH (m:Molecule {symbol: $s}) RETURN m.id AS id, $n + 1 AS n, m.band AS band"
    assert json.loads(moda("query", cypher, "-p", "s=SIM7", "-j", "n=1", "--format", "json").stdout) == [
        {"id": "hgnc:900007", "n": 2, "band": None}
    ]


def test_the_stages_one_by_one_equal_a_run(moda, project, demo):
    moda("score", demo.simulation.study_file, "--name", "staged")
    assert "run `moda extract` first" in moda("detect", status=1).stderr
    for stage in ("extract", "train", "detect", "publish"):
        assert project.runs()["name"].tolist() == ["demo"]
        moda(stage)
    assert project.get_run().name == "staged" and project.get_run().scores.equals(demo.run.scores)


def test_retraining_leaves_the_published_run_until_asked(moda, project, demo):
    before = snapshot(project.path / "runs")
    moda("train", "--epochs", 7, "--heads", 1)
    assert "run `moda detect` first" in moda("publish", status=1).stderr
    moda("detect")
    assert "--replace" in moda("publish", status=1).stderr
    assert snapshot(project.path / "runs") == before
    moda("publish", "--replace")
    run = project.get_run()
    assert run.record["settings"]["model"]["heads"] == 1 and run.record["training"]["epochs"] == 7
    assert run.table("losses")["epoch"].max() == 7 != demo.run.table("losses")["epoch"].max()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("mrna.tsv", "absent.tsv", "absent.tsv: no such file"),
        ('"disease"', '"desease"', "no sample is in the group 'desease' (column 'group'); did you mean 'disease'?"),
        ("contrasts", "contrast", "unknown setting 'samples.contrast'; did you mean 'contrasts'?"),
        ("scale", "scael", "unknown setting 'omics.mrna.scael'; did you mean 'scale'?"),
        ("[samples]", "[network]\nhop = 3\n[samples]", "unknown setting 'network.hop'; did you mean 'hops'?"),
        ("[samples]", "[network]\nhops = 0\n[samples]", "'network.hops' cannot be 0"),
        ("scale", 'borrow = ["a"]\nscale', "'borrow' does not belong under [omics.mrna]; move it above"),
        ("omics.mrna", "omics.methylation", "methylation is not supported"),
        ("omics.mrna", "omics.rna", "did you mean 'mrna'?"),
        ("omics.mrna", "omics.mirna", "none of its features can be used"),
        ('"demo"', '"../up"', "cannot name a run's folder"),
        ('"log2"', "log2", "not valid TOML"),
    ],
)
def test_a_bad_study_gives_one_message_and_changes_nothing(moda, project, old, new, message):
    study = project.path / "simulated/study.toml"
    study.write_text(study.read_text().replace(old, new))
    before = snapshot(project.path)
    result = moda("run", study, "--replace", status=1)
    assert message in result.stderr and result.stderr.count("\n") == 1
    assert snapshot(project.path) == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("edges.tsv", "absent.tsv", "absent.tsv: no such file"),
        ("hgnc =", "hngc =", "did you mean 'hgnc'"),
        ("edges.tsv", "mrna.tsv", "no column 'source'"),
    ],
)
def test_a_bad_graph_file_gives_one_message_and_changes_nothing(moda, project, old, new, message):
    graph = project.path / "simulated/graph.toml"
    graph.write_text(graph.read_text().replace(old, new))
    before = snapshot(project.path)
    result = moda("build", graph, status=1)
    assert message in result.stderr and result.stderr.count("\n") == 1
    assert snapshot(project.path) == before
