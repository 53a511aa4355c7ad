"""What the commands say of molecules that were not measured."""

import json

import pandas as pd
import pytest

from moda_graph.results.record import Input, Verdict
from moda_graph.views.methods import Methods
from moda_graph.views.predictions import FLUX_CAVEAT, RNA_CAVEAT
from moda_graph.views.report import report


def words(text):
    return " ".join(text.split())


@pytest.fixture
def files(project):
    return project.store.read_run("demo")


def test_hidden_draws_the_leading_rows_and_other_formats_give_all(moda, demo):
    table, result = demo.run.hidden, moda("hidden")
    drawn, first = result.stdout.splitlines()[2:], table.iloc[0]
    assert max(map(len, (result.stdout + result.stderr).splitlines())) <= 100
    assert f"And {len(table) - len(drawn)} more" in result.stderr
    assert first["direction"] in drawn[0] and f"{first['low']:+.2f} to {first['high']:+.2f}" in drawn[0]
    genes, notes = demo.run.skill.set_index("kind").loc["protein"], words(result.stderr)
    assert notes.count(f"was {genes['model']:.2f}, where the walk's was {genes['random_walk']:.2f}") == 1
    assert "present in these samples at all" in notes and "`moda fetch` gets it" in notes
    assert len(moda("hidden", "--all").stdout.splitlines()) == 2 + len(table)
    every = json.loads(moda("hidden", "--contrast", "Disease vs healthy", "--format", "json").stdout)
    assert [row["id"] for row in every] == table["id"].tolist()
    assert "it has 'disease vs healthy'" in moda("hidden", "--contrast", "late", status=1).stderr


def test_contrasts_units_and_verdicts_are_told_apart_within_the_width(moda, project, files):
    table = files.table("hidden").assign(symbol="A very long name " * 5, name="A very long name " * 5)
    other = table.assign(contrast="a late stage of the disease vs an early stage", unit="standard deviations")
    files.put_table("hidden", pd.concat([table, other.assign(skill="no better than a random walk")]))
    project.store.runs.write(files, replace=True)
    lines = moda("hidden").stdout.splitlines()
    assert max(map(len, lines)) <= 100 and " log2 " in lines[2]
    assert all(each in lines[-1] for each in ("a late", " SD ", "as a walk"))


@pytest.mark.parametrize(("filtered", "cause"), [(True, "table was filtered"), (False, "too few molecules")])
def test_an_empty_table_has_its_cause(moda, project, files, filtered, cause):
    files.put_table("hidden", files.table("hidden").head(0))
    files.record.filtered = filtered
    project.store.runs.write(files, replace=True)
    result = moda("hidden")
    assert not result.stdout and cause in words(result.stderr)


def test_skill_is_said_in_words_beside_the_walk(moda, project, files):
    figures = {"molecules": 50, "model": 0.41, "low": 0.2, "high": 0.6, "random_walk": 0.49, "right_direction": 0.7}
    files.record.holdout.kinds["metabolite"] = Verdict(state="no better than a random walk", **figures)
    project.store.runs.write(files, replace=True)
    result = moda("skill")
    assert max(map(len, (result.stdout + result.stderr).splitlines())) <= 100 and "0.20 to 0.60" in result.stdout
    assert (
        "metabolites by the graph alone are better than chance, but no better than a random walk. Of 50 held out, 70% "
        "went the predicted way, and the Spearman correlation was 0.41, where the walk's was 0.49."
    ) in words(result.stderr)
    assert "neighbour_mean" in json.loads(moda("skill", "--format", "json").stdout)[0]


def test_a_hidden_hubs_direction_is_shown_as_predicted(moda, demo):
    hub = demo.run.hubs.query("role == 'hidden' and kind == 'protein'").iloc[0]
    result = moda("hubs")
    (line,) = (each for each in result.stdout.splitlines() if each.startswith(f"{hub['symbol']} "))
    assert f"{hub['direction']} (9" in line and "direction is predicted" in result.stderr
    own = demo.run.hidden.set_index("id").loc[hub["id"]]
    drawn = moda("explain", hub["id"], "--table", "hidden").stdout
    assert f"{own['low']:+.2f} to {own['high']:+.2f}" in drawn and max(map(len, drawn.splitlines())) <= 100


def test_an_rna_study_says_once_what_the_evidence_for_a_metabolite_is(moda, project, files):
    for command in (["hidden"], ["hubs"], ["hubs", "--candidates"], ["communities"]):
        assert words(moda(*command).stderr).count(RNA_CAVEAT) == 1, command
    assert str(Methods(files)).count(RNA_CAVEAT) == report(files).decode().count(RNA_CAVEAT[-40:]) == 1
    files.record.mapping["metabolite"] = files.record.mapping["mrna"]
    project.store.runs.write(files, replace=True)
    assert RNA_CAVEAT not in words(moda("hidden").stderr + moda("hubs").stderr + str(Methods(files)))


def test_predicted_flux_comes_with_its_caveat(moda, project, files):
    assert FLUX_CAVEAT not in moda("effects").stderr
    effects = files.table("effects")
    effects.loc[0, "omic"] = "flux"
    files.put_table("effects", effects)
    files.record.flux = {"model": Input(name="model.xml", sha256="")}
    project.store.runs.write(files, replace=True)
    explain = ["explain", effects["id"][0]]
    for command in (["effects"], ["effects", "--format", "tsv"], ["hubs"], explain):
        assert moda(*command).output.count(FLUX_CAVEAT) == 1, command
    assert str(Methods(files)).count(FLUX_CAVEAT) == report(files).decode().count(FLUX_CAVEAT[-40:]) == 1
