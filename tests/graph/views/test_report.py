"""The report in a real browser, with the network off."""

from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from regrading import as_only_changed
from sklearn.decomposition import PCA
from writing import AWKWARD

from moda_graph import Project
from moda_graph.results.catalogue import declaration
from moda_graph.results.record import Findings, RunRecord
from moda_graph.views.methods import Methods
from moda_graph.views.report import draw_ahead, report
from moda_graph.workspace.run_files import RunFiles


@contextmanager
def opened(chromium, path):
    """The page, which must log nothing and ask for nothing."""
    with chromium.new_context(offline=True, viewport={"width": 1240, "height": 1200}) as context:
        page, complaints = context.new_page(), []
        page.on("console", lambda message: complaints.append(message.text))
        page.on("pageerror", complaints.append)
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or complaints.append(request.url))
        page.goto(path.as_uri())
        yield page
    assert complaints == [] and path.stat().st_size < 10e6


def column(page, number):
    return page.locator(f"#hubs .sortable >> nth=0 >> td:nth-child({number})").all_inner_texts()


def exercise(page, run):
    """Search, click and sort."""
    hubs, evidence = run.hubs, page.locator("#evidence")
    assert f"{(hubs['role'] != 'upstream').sum()} hubs" in page.inner_text("#found")
    genes = run.skill.query("kind == 'protein'").iloc[0]
    assert f"{genes['state']}\t{genes['right_direction']:.0%}\t{genes['model']:.2f}" in page.inner_text("#trust")
    assert page.locator("#plot .point").count() == run.communities.query("disease_related")["size"].iloc[0]
    members = run.communities.query("disease_related")["members"].iloc[0]
    page.locator("#plot").scroll_into_view_if_needed()
    box = page.locator("#plot .point").nth(2).bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    evidence.get_by_text(members[2]).wait_for()

    for role, words in (("measured", "Its own tests"), ("hidden", "rank of a prediction")):
        hub = hubs[hubs["role"] == role].iloc[-1]
        page.fill("#search", hub["symbol"].lower())
        score = float(evidence.locator("b", has_text="Score").inner_text().removeprefix("Score "))
        assert score == pytest.approx(hub["score"], abs=1e-3) and words in evidence.inner_text()
    page.fill("#search", run.scores["id"].iloc[-1])
    assert run.scores["symbol"].iloc[-1] in evidence.inner_text()
    page.fill("#search", "no such thing")
    assert "No molecule" in evidence.inner_text()
    page.select_option("#community", "")
    drawn = page.evaluate("data.communities.map(each => each.community)")
    assert page.locator("#plot .point").count() == run.communities["size"][np.array(drawn) - 1].sum()
    assert {*hubs["community"].dropna(), *range(1, 11)} <= set(drawn)

    names = hubs["community_name"].mask(hubs["role"] == "upstream", "explains " + hubs["community_name"]).fillna("")
    assert column(page, 1) == hubs["symbol"].tolist() and column(page, 8) == names.tolist()
    assert ["predicted" in each for each in column(page, 6)] == (hubs["role"] == "hidden").tolist()
    first = run.hidden.iloc[0]
    assert f"{first['low']:.2f}\xa0to\xa0{first['high']:.2f}" in page.inner_text("#hidden tbody tr >> nth=0")
    best = run.communities.iloc[0]
    assert f"{best['name']}: {best['direction']} in {best['contrast']}, finding" in page.inner_text("#found")
    assert page.inner_text("#processes td >> nth=0") == run.processes["name"][0]
    for order in (1, -1):
        page.locator("#hubs").get_by_role("button", name="Score").first.click()
        assert list(map(float, column(page, 4))) == pytest.approx(sorted(hubs["score"])[::order], abs=1e-3)
    assert all(page.evaluate("[...document.images].map(each => each.naturalWidth)"))
    return {each.get_attribute("id").removeprefix("figure-") for each in page.locator("figure").all()}


FIGURES = {"pca", "volcano", "composition", "losses", "densities", "ranking", "sankey", "enrichment"}


def test_it_works_offline_and_awkward_names_stay_text(chromium, annotated):
    with opened(chromium, annotated.path / "runs/%3C%2Fscript%3E%3Cb%3E/report.html") as page:
        assert exercise(page, annotated.run) == FIGURES
        assert page.inner_text("h1") == AWKWARD[0]
        for symbol, name in annotated.renamed.items():
            page.fill("#search", name)
            assert page.inner_text("#evidence h3") == symbol and name in page.inner_text("#evidence")
        assert column(page, 2).count(AWKWARD[0]) == 1


def test_awkward_labels_stay_text_in_the_network(chromium, annotated, tmp_path):
    files = annotated.files.copy()
    files.put_table("scores", annotated.run.scores.replace({"symbol": annotated.renamed}))
    (tmp_path / "report.html").write_bytes(report(files))
    with opened(chromium, tmp_path / "report.html") as page:
        labels = page.locator("#plot .textpoint").all_text_contents()
        assert {name[:19] for name in AWKWARD} <= {label[:19] for label in labels}


def test_the_report_of_a_real_study(chromium, real_data, tmp_path):
    examples = real_data.parent / "examples"
    with Project(tmp_path) as project:
        project.build(examples / "graph-core.toml")
        run = project.run(examples / "luad.toml")
    with opened(chromium, tmp_path / "runs/luad/report.html") as page:
        assert exercise(page, run) >= FIGURES - {"sankey", "enrichment"}
        row = page.locator("#hubs tr", has=page.locator(f'[data-molecule="{run.hubs["id"][0]}"]'))
        address = row.locator("a", has_text="HGNC").first.get_attribute("href")
        assert address.endswith(run.hubs["id"][0].upper())


def test_a_run_without_communities_says_so(chromium, annotated, tmp_path):
    files = annotated.files.copy()
    for name in ("communities", "enrichment", "hubs", "processes", "upstream"):
        files.put_table(name, files.table(name).head(0))
    files.put_table("scores", annotated.run.scores.assign(hub=False, candidate=False))
    files.record.results, files.record.communities_unlisted = Findings(tests=files.record.results.tests), 0
    (tmp_path / "report.html").write_bytes(report(files))
    with opened(chromium, tmp_path / "report.html") as page:
        assert "No significant finding" in page.inner_text("#found") and "no hubs" in page.inner_text("#hubs")


def test_what_only_changed_is_marked_as_such(chromium, project, tmp_path):
    (tmp_path / "report.html").write_bytes(report(as_only_changed(project.store.read_run("demo"))))
    with opened(chromium, tmp_path / "report.html") as page:
        assert "1 community changed, but none stands out" in page.inner_text("#found")
        assert set(column(page, 9)) == {"changed"} and "does not stand out" in page.inner_text("#evidence")
        assert "had only changed gave hubs" in page.inner_text("#methods")


def test_skill_that_a_walk_matches_is_not_called_untested(chromium, project, tmp_path):
    files = project.store.read_run("demo")
    files.put_table("scores", files.table("scores").replace({"skill": {"skill shown": "no better than a random walk"}}))
    (tmp_path / "report.html").write_bytes(report(files))
    with opened(chromium, tmp_path / "report.html") as page:
        page.fill("#search", files.table("hubs").query("role == 'hidden'")["id"].iloc[0])
        assert "by chance 25% would. A random walk did as well" in page.inner_text("#evidence")


def test_the_command_draws_the_same_page_and_overwrites_nothing_unasked(moda, project, tmp_path):
    page = (path := project.path / "runs/demo/report.html").read_bytes()
    path.unlink()
    assert moda("report").stdout.strip() == str(path) and path.read_bytes() == page
    assert b"P01-" not in page and str(tmp_path.parent).encode() not in page
    (mine := tmp_path / "mine.html").write_text("mine")
    assert "--replace" in moda("report", "-o", mine, status=1).stderr and mine.read_text() == "mine"


def test_a_page_begun_before_training_is_the_same(project):
    files = project.store.read_run("demo")
    early = {name: each for name, each in files.contents.items() if declaration(name).stage in ("score", "extract")}
    ahead = draw_ahead(RunFiles(files.record, early))
    assert [figure.name for figure, _ in ahead.figures] == ["pca", "volcano", "composition"]
    assert report(files, ahead) == (project.path / "runs/demo/report.html").read_bytes()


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
