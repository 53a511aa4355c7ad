"""The report in a real browser, with the network off."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from browsing import downloaded, opened
from regrading import as_only_changed
from sklearn.decomposition import PCA
from writing import AWKWARD

from moda_graph import Project
from moda_graph.results.labels import labels_of
from moda_graph.results.record import Findings, RunRecord
from moda_graph.views.headlines import headlines
from moda_graph.views.methods import Methods
from moda_graph.views.report import report
from moda_graph.workspace.run_files import RunFiles


def exercise(page, run):
    """The page's numbers are the run's, and a reader's usual tasks work."""
    assert page.locator(".headlines li").all_inner_texts() == [
        f"{each} See" for each in run.summary().split("\n\n")[-1].splitlines()
    ]
    genes = run.skill.query("kind == 'protein'").iloc[0]
    assert f"{genes['state']}\t{genes['right_direction']:.0%}\t{genes['model']:.2f}" in page.inner_text("#trust")
    sentences = Counter(re.split(r"(?<=\.)\s+", " ".join(page.locator(".note, .warning, #trust li").all_inner_texts())))
    assert [each for each, count in sentences.items() if count > 1 and len(each) > 60] == []
    for caveat in run.caveats_about("study", "communities", "hubs", "self-check", "metabolites"):
        assert page.inner_text("main").count(caveat.replace("`", "")) == 1
    hubs, processes, hidden = (downloaded(page, name) for name in ("hubs", "processes", "hidden"))
    assert hubs["Hub"].tolist() == labels_of(run.hubs).tolist()
    assert hubs["FDR"].tolist() == pytest.approx(run.hubs["fdr"].tolist(), rel=0.05, nan_ok=True)
    assert hubs["Own change"].tolist() == pytest.approx(run.hubs["log2_fold_change"].tolist(), abs=0.006, nan_ok=True)
    assert hubs["Change"].str.startswith("predicted").tolist() == (run.hubs["role"] == "hidden").tolist()
    assert (processes["Name"][0], processes["q"][0]) == (
        run.processes["name"][0],
        pytest.approx(run.processes["q_value"][0], rel=0.05),
    )
    assert hidden["90% interval"][0].endswith(f"{run.hidden['low'][0]:.2f} to {run.hidden['high'][0]:.2f}")

    page.locator("#hubs th", has_text="FDR").click()
    page.locator("#hubs .dt-search input").fill("measured up")
    page.wait_for_function("document.querySelector('#hubs th[aria-sort]')")
    rates = [float(each) for each in page.locator("#hubs td:nth-child(6)").all_inner_texts() if each]
    assert rates == sorted(rates)

    members = run.communities["members"][0]
    assert page.locator("#network .point").count() == len(members)
    page.locator("#network").scroll_into_view_if_needed()
    box = page.locator("#network .point").nth(2).bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.locator("#evidence").get_by_text(members[2]).wait_for()
    page.locator("#network .point").nth(1).press("Enter")
    page.locator("#evidence").get_by_text(members[1]).wait_for()
    assert page.locator("#heat .hm image").count() >= 1

    plain = run.effects.dropna(subset="fdr").loc[lambda rows: ~rows["id"].isin(run.scores["id"].head(500))].iloc[-1]
    page.fill("#search", plain["id"])
    assert "It is no hub" in (text := page.inner_text("#portrait")) and f"\t{plain['log2_fold_change']:.2f}\t" in text
    page.fill("#search", run.hubs.query("role == 'hidden'")["symbol"].iloc[-1].lower())
    assert "though not measured" in page.inner_text("#portrait") and "90% interval" in page.inner_text("#portrait")
    page.fill("#search", "no such thing")
    assert "No molecule" in page.inner_text("#matches")


def test_it_works_offline_and_awkward_names_stay_text(chromium, annotated):
    with opened(chromium, annotated.path / "runs/%3C%2Fscript%3E%3Cb%3E/report.html") as page:
        assert page.inner_text("h1") == AWKWARD[0]
        for symbol, name in annotated.renamed.items():
            page.fill("#search", name)
            assert page.inner_text("#portrait h3") == symbol and name in page.inner_text("#portrait")
        assert not downloaded(page, "hubs")["Name"].str.match("[=+@]", na=False).any()
        exercise(page, annotated.run)


def test_values_are_the_files_and_back_shows_the_earlier_community(chromium, demo, project):
    values = pd.read_csv(demo.simulation.study_file.with_name("mrna.tsv"), sep="\t", index_col=0)
    own = values.loc[demo.run.hubs["symbol"][0]].loc[lambda row: row.index.str.endswith("disease")]
    with opened(chromium, project.path / "runs/demo/report.html") as page:
        page.fill("#search", own.name)
        assert f"disease\t{own.mean():.2f}\t{own.std():.2f}" in page.inner_text("#portrait")
        assert "holds values of single samples" in page.inner_text("#found")
        page.select_option("#community", "2")
        page.locator("#evidence h3", has_text="2. ").wait_for()
        page.go_back()
        page.locator("#network .gtitle", has_text="1. ").wait_for()
        assert page.input_value("#community") == "1" and page.inner_text("#evidence h3").startswith("1. ")


def test_awkward_labels_stay_text_in_the_network(chromium, annotated, tmp_path):
    files = annotated.files.copy()
    for name in ("scores", "effects"):
        files.put_table(name, files.table(name).replace({"symbol": annotated.renamed}))
    (tmp_path / "report.html").write_bytes(report(files))
    with opened(chromium, tmp_path / "report.html") as page:
        labels = page.locator("#network .textpoint").all_text_contents()
        assert {name[:19] for name in AWKWARD} <= {label[:19] for label in labels}


def test_the_report_of_a_real_study(chromium, real_data, tmp_path):
    examples = real_data.parent / "examples"
    with Project(tmp_path) as project:
        project.build(examples / "graph-core.toml")
        run = project.run(examples / "luad.toml")
    with opened(chromium, tmp_path / "runs/luad/report.html") as page:
        exercise(page, run)
        page.fill("#search", "HER2")
        assert page.inner_text("#portrait h3") == "ERBB2"
        assert page.locator("#portrait a", has_text="HGNC").get_attribute("href").endswith("HGNC:3430")
    for width, media in ((390, "screen"), (718, "print")):  # a telephone, and A4 within its margins
        with opened(chromium, tmp_path / "runs/luad/report.html", width, media) as page:
            assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_run_without_communities_says_so(chromium, annotated, tmp_path):
    files = annotated.files.copy()
    for name in ("communities", "enrichment", "hubs", "processes", "upstream"):
        files.put_table(name, files.table(name).head(0))
    files.put_table("scores", annotated.run.scores.assign(hub=False, candidate=False))
    files.record.results, files.record.communities_unlisted = Findings(tests=files.record.results.tests), 0
    (tmp_path / "report.html").write_bytes(report(files))
    with opened(chromium, tmp_path / "report.html") as page:
        assert "No community of molecules changed" in page.inner_text("#found") and "no hubs" in page.inner_text(
            "#hubs"
        )


def test_what_only_changed_is_marked_as_such(chromium, project, tmp_path):
    (tmp_path / "report.html").write_bytes(report(as_only_changed(project.store.read_run("demo"))))
    with opened(chromium, tmp_path / "report.html") as page:
        assert "(not shown to stand out)" in page.inner_text("#found")
        assert set(page.locator("#hubs .grade").all_inner_texts()) == {"changed"}
        assert "does not stand out" in page.inner_text("#evidence")
        assert "had only changed gave hubs" in page.inner_text("#methods")


def test_the_command_draws_the_same_page_and_overwrites_nothing_unasked(moda, project, tmp_path):
    page = (path := project.path / "runs/demo/report.html").read_bytes()
    path.unlink()
    assert moda("report").stdout.strip() == str(path) and path.read_bytes() == page
    assert b"P01-" not in page and str(tmp_path.parent).encode() not in page
    (mine := tmp_path / "mine.html").write_text("mine")
    assert "--replace" in moda("report", "-o", mine, status=1).stderr and mine.read_text() == "mine"


def test_the_pca_equals_scikit_learns(demo, project):
    values = pd.read_csv(demo.simulation.study_file.with_name("mrna.tsv"), sep="\t", index_col=0).T
    table, expected = project.store.read_run("demo").table("pca"), PCA(2, svd_solver="full").fit(values)
    for found, scores in zip(("pc1", "pc2"), expected.transform(values).T, strict=True):
        diseased = np.abs(scores[values.index.str.endswith("disease")])
        assert sorted(table.query("group == 'disease'")[found].abs()) == pytest.approx(sorted(diseased), abs=1e-3)
    assert table[["pc1_share", "pc2_share"]].iloc[0].tolist() == pytest.approx(
        expected.explained_variance_ratio_, abs=1e-4
    )


def test_the_methods_follow_the_runs_settings_and_sources(demo):
    record = demo.run.record
    record["settings"]["network"]["hops"] = 3
    record["settings"]["model"]["architecture"] = "sage"
    record["settings"]["importance"]["moderated"] = False
    record["source_versions"] = {"string": "12.0"}
    methods, usual = Methods(RunFiles(RunRecord(**record))), str(Methods(RunFiles(RunRecord(**demo.run.record))))
    assert all(each in methods.paragraph for each in ("within 3 steps", "GraphSAGE", "STRING [2] (version 12.0)"))
    record["contrasts"][0] |= {"cases": 3, "references": 3}
    assert "Langsrud" in str(Methods(RunFiles(RunRecord(**record)))) and "Langsrud" not in usual
    assert methods.references[1].startswith("Szklarczyk") and "Bayes" in usual and "Bayes" not in str(methods)


def test_sources_that_share_a_publication_share_its_reference(demo):
    versions = dict.fromkeys(["go_process", "go_component", "string"], "1")
    methods = Methods(RunFiles(RunRecord(**demo.run.record | {"source_versions": versions})))
    assert "Gene Ontology processes [2]" in methods.paragraph
    assert "Gene Ontology components [2]" in methods.paragraph
    assert "STRING [3]" in methods.paragraph
    assert methods.references[1].startswith("The Gene Ontology Consortium")
    assert methods.references[2].startswith("Szklarczyk")


def test_the_methods_describe_the_model_that_the_run_had(demo):
    def paragraph(**changes):
        return Methods(RunFiles(RunRecord(**demo.run.record | changes))).paragraph

    assert "signed t statistic" in paragraph() and "conformal" in paragraph() and "atlas" not in paragraph()
    with_atlas = [each | {"basis": "atlas"} for each in demo.run.record["regressions"]]
    text = paragraph(regressions=with_atlas, atlas={"hpa/tissues": "hpa", "lab": "atlas"}, atlas_left_out=["ours"])
    assert "consisted of Human Protein Atlas [" in text and "(tissues) and the table 'lab'." in text
    assert "principal axes" in text and "without ours" in text
    first = paragraph(regressions=[], found_with=None)
    assert "The importance of unmeasured" in first and "conformal" not in first and "signed t" not in first


@pytest.mark.parametrize(
    ("name", "verb"),
    [
        ("Valine, leucine and isoleucine degradation", "is"),
        ("TEKT2, EFHC2 and ENKUR", "are"),
        ("Sphingomyelins", "are"),
    ],
)
def test_a_findings_verb_agrees_with_its_name(project, name, verb):
    files = project.store.read_run("demo")
    files.put_table("communities", files.table("communities").assign(name=name))
    assert headlines(files)[0].text.startswith(f"{name} {verb} up")
