"""The manual and the recipes, followed as written, with every download from loopback.

Blocks of `sh` and `python` are run, and those of `toml` checked. What installs or starts other programs is `text`.
"""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from init_tables import HALVES, counts, sample_table, write
from publishers import demo_as_published, mirror
from writing import graph_file, links_of

from moda_graph import Project, Study, pipeline
from moda_graph.cli import main
from moda_graph.pipeline import stages
from moda_graph.pipeline.study import as_study
from moda_graph.results import catalogue
from moda_graph.views.methods import Methods
from moda_loaders.knowledge.build import build_graph
from moda_loaders.knowledge.registry import SOURCES, GraphFile, read_graph_file
from moda_loaders.knowledge.source import SourceSettings
from moda_loaders.settings import validate

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in (ROOT / "README.md", ROOT / "CHANGELOG.md", *ROOT.glob("docs/*.md"))}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGES[page].read_text())


def follow(page, leave_out=()):
    for line in "".join(blocks(page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        assert program == "moda"
        if arguments not in leave_out:
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
            assert result.exit_code == 0, f"{page}: {line}\n{result.output}"


def recipe(name, *arguments):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    outcome = subprocess.run([ROOT / "recipes" / name, *arguments], env=environment, capture_output=True, text=True)
    assert outcome.returncode == 0, outcome.stderr
    return outcome


@pytest.fixture(scope="module")
def sites(demo):
    with mirror(demo_as_published(demo, {"PRAD": 10, "LUAD": 10, "KIRC": 10, "SKCM": 1})) as running:
        yield running


@pytest.fixture(autouse=True)
def _an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


def test_the_prostate_recipe_and_then_the_pages_that_build_on_the_tutorial(sites):
    recipe("prostate.sh")
    with Project() as project:
        run = project.get_run("prad-flux")
    assert "BBOX1" in set(run.hubs["symbol"]) and run.record["mapping"]["flux"]["mapped"] > 0
    assert run.knockouts.query("loss == 1").groupby("gene")["metabolite"].nunique()["BBOX1"] == 2
    for page in ("tutorial.md", "cypher.md", "results.md"):
        follow(page)


def test_the_recipe_for_many_cancers_outlives_one_that_cannot_be_analysed(sites):
    outcome = recipe("cancers.sh", "LUAD", "KIRC", "SKCM")
    assert "1 of 3 studies failed" in outcome.stderr and re.search(r"tcga-kirc +tcga-luad +[1-9]", outcome.stdout)
    Path("other-tool.txt").write_text("SIM1\nSIM2\nSIM3\nSIM4\nBBOX1\n")
    follow("validation.md")


def test_the_pages_on_a_study_of_ones_own(sites):
    CliRunner().invoke(main, ["tcga", "PRAD"])
    pd.read_csv("TCGA-PRAD/mrna_counts.tsv.gz", sep="\t").to_csv("counts.csv", index=False)
    pd.read_csv("TCGA-PRAD/samples.tsv", sep="\t").iloc[:, :3].to_csv("samples.csv", index=False)
    follow("README.md")
    follow("flux.md")
    names = {}
    exec("\n".join(blocks("python.md", "python")), names)
    assert "BBOX1" in set(names["run"].hubs["symbol"])
    names["project"].close()
    Path("study.toml").unlink()
    shutil.rmtree("moda-workspace/runs")
    follow("knowledge-graph.md")
    follow("init.md")
    exec(*blocks("init.md", "python"), {})
    assert Study.from_file("second.toml").samples == Study.from_file("study.toml").samples
    follow("studies.md", leave_out=[["init", "counts.csv", "samples.csv"]])


def test_the_page_on_neo4j(project, server, driver, monkeypatch):
    """On the shared server; test_neo4j.py starts and stops one."""
    monkeypatch.setenv("NEO4J_URI", server.uri)
    monkeypatch.setenv("MODA_WORKSPACE", str(project.path))
    follow("neo4j.md", leave_out=[["neo4j", "start"], ["neo4j", "stop"]])
    assert (project.path / "bloom/perspective.json").exists()


def test_the_settings_that_are_shown_are_valid():
    whole, *parts = map(tomllib.loads, blocks("studies.md", "toml") + blocks("flux.md", "toml"))
    for values in (whole, *((whole if "flux" in each else {"name": "shown"}) | each for each in parts)):
        assert validate(Study, values, "The manual").name
    (per_sample,) = map(tomllib.loads, blocks("formats.md", "toml"))
    assert validate(Study, whole | per_sample, "The manual").omics["mrna"].id_table
    (graph,) = blocks("knowledge-graph.md", "toml")
    assert validate(GraphFile, tomllib.loads(graph), "The manual").sources


def test_the_choices_that_are_shown_are_those_that_are_written():
    write("counts.csv", counts())
    CliRunner().invoke(main, ["init", "counts.csv", sample_table(group=HALVES)])
    assert blocks("init.md", "toml")[0] in Path("study.toml").read_text()


def test_the_source_that_is_shown_builds(tmp_path):
    exec(*blocks("knowledge-graph.md", "python"), names := {})
    (tmp_path / "screen.tsv").write_text("bait\tprey\tscore\nAAA\tBBB\t0.9\nAAA\tCCC\t0.1\n")
    screen = names["Screen"]("screen", SourceSettings(path=tmp_path / "screen.tsv"))
    graph = build_graph([*read_graph_file(graph_file(tmp_path, {})), screen])
    assert links_of(graph, "screen") == {("AAA", "INTERACTS_WITH", "BBB")}


@pytest.mark.parametrize("citation", [None, "Our laboratory. A screen."])
def test_a_run_cites_an_added_source_if_it_has_a_citation(project, monkeypatch, citation):
    exec(*blocks("knowledge-graph.md", "python"), names := {})
    monkeypatch.setattr(names["Screen"], "citation", citation)
    monkeypatch.setitem(SOURCES, "screen", names["Screen"])
    run = project.store.read_run("demo")
    run.record.source_versions["screen"] = "not stated"
    methods = Methods(run)
    assert "Our screen" in methods.paragraph
    assert (citation in methods.references) == bool(citation)


def test_every_link_leads_somewhere():
    for path in PAGES.values():
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text()):
            linked = path.parent / target if target else path
            assert linked.exists(), (path.name, target)
            headings = re.findall(r"(?m)^#+ (.+)", linked.read_text()) if anchor else []
            anchors = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert not anchor or anchor in anchors, (path.name, target, anchor)


@pytest.mark.parametrize(
    ("script", "page"), [("command_reference.py", "commands.md"), ("table_reference.py", "tables.md")]
)
def test_the_references_are_current(script, page):
    assert runpy.run_path(str(ROOT / "docs" / script))["page"]() == PAGES[page].read_text(), "run `make docs`"


def test_a_table_and_a_stage_are_added_as_shown(published, demo, tmp_path, monkeypatch):
    table_module, table, stage_module, stage = blocks("contributing.md", "python")
    for source in (table_module, stage_module):
        (tmp_path / source.partition("\n")[0].rpartition("/")[2]).write_text(source)
    monkeypatch.setattr(pipeline, "__path__", [*pipeline.__path__, str(tmp_path)])
    monkeypatch.setattr(catalogue, "FILES", [*catalogue.FILES, eval(table, vars(catalogue))])
    monkeypatch.setattr(stages, "STAGES", [*stages.STAGES, eval(stage, vars(stages))])
    study = Study.from_file(demo.simulation.study_file).model_copy(update={"name": "added"})
    published.run(as_study(study, model={"ensemble": 1}))

    run = published.get_run("added")
    assert run.table("kinds")["hubs"].sum() == len(run.hubs) > 0
    assert "There are few hubs." in run.caveats
    assert "Kinds" in pd.ExcelFile(run.export(tmp_path / "export", "xlsx")[0]).sheet_names
    assert (published.path / "runs/added/kinds.tsv").stat().st_mode & 0o077 == 0
    sent = published.query("MATCH (file:RunFile)-[:FILE_OF]->(:Run {name: 'added'}) RETURN file.name AS name")["name"]
    assert {"scores.tsv", "kinds.tsv"} & set(sent) == {"scores.tsv"}
