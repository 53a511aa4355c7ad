"""Predicted flux as an omic, and knockouts kept with a run, on a model made for the demo's graph."""

import cobra
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.stats import hypergeom
from writing import frames, graph_file, toy_model

from moda_graph import Project, Study
from moda_graph.pipeline.flux.identities import identities
from moda_graph.pipeline.mapping import resolver_for
from moda_loaders.metabolism.model import Entity
from moda_loaders.schema import PATHWAYS, RELATIONSHIPS, KnowledgeGraph, conform

CONTROLS = """
MATCH (g:Molecule)-[c:CONTROLS {run: 'demo'}]->(m:Molecule)
RETURN g.symbol AS gene, m.symbol AS metabolite, c.sample_group AS sample_group, c.loss AS loss
ORDER BY metabolite, gene, sample_group
"""


@pytest.fixture(scope="module")
def toy(demo, tmp_path_factory):
    return toy_model(demo, tmp_path_factory.mktemp("model"))


@pytest.fixture(autouse=True)
def _one_process(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")


def test_flux_is_an_omic_that_is_marked_as_predicted_and_yields_to_measurements(project, demo, toy):
    samples, matrix = frames(demo)
    measured = pd.DataFrame(
        np.random.default_rng(0).lognormal(5, 1, (3, 60)), ["C90001", "C90050", "C90051"], matrix.columns
    )
    study = Study(
        name="with-flux",
        samples={"file": samples, "pair": "patient", "contrasts": [["disease", "healthy"]]},
        omics={"mrna": {"file": matrix, "scale": "log2"}, "metabolite": {"file": measured, "scale": "linear"}},
        flux=toy[0],
        model={"epochs": 2},
    )
    assert "flux: mrna measures 240 of the 240 genes" in repr(project.check(study))
    run = project.run(study)
    metabolites = run.scores.query("kind == 'metabolite'").set_index("symbol")
    assert set(metabolites.query("measured").index) <= set(measured.index)
    assert (metabolites["predicted"] != metabolites["measured"]).all() and metabolites["importance"].notna().all()
    assert len({f"C{90002 + n}" for n in range(9)} & set(metabolites.query("seed").index)) > 4
    assert run.mapping.query("omic == 'flux'")["reason"].dropna().tolist() == ["measured"] * 3
    assert run.record["holdout"]["kinds"]["metabolite"]["molecules"] <= 3 and "not a measurement" in run.summary()
    assert str(toy[0]["model"].parent) not in str(run.record) and run.record["flux"]["model"]["name"] == "toy.json"
    in_graph = project.query("MATCH (m:Molecule) WHERE m.predicted AND NOT m.measured RETURN m.symbol AS symbol")
    assert set(in_graph["symbol"]) == set(metabolites.query("predicted").index)
    assert "not measured, but its flux" in run.explain(in_graph["symbol"][0]).summary()


def test_a_runs_groups_give_the_caps_and_the_graph_keeps_the_result(empty, demo, demo_workspace, toy, tmp_path):
    (files, pairs), (samples, matrix) = toy, frames(demo)
    empty.build(demo.simulation.graph_file)
    empty.store.runs.write(Project(demo_workspace).store.read_run("demo"), replace=False)
    means = np.exp2(matrix.loc[list(pairs[0])]).T.groupby(samples["group"].to_numpy()).mean()
    expected = means.div(means.sum(axis=1), axis=0).unstack().sort_index()

    empty.knockout("C90001", uniform=True, **files)
    assert empty.query(CONTROLS)["loss"].tolist() == [0.5, 0.5]
    empty.knockout("C90001", least_loss=1e-6, **files)
    empty.knockout(gene=pairs[20][0], **files)
    found = empty.query(CONTROLS)
    assert found["loss"][:4].tolist() == pytest.approx(expected.tolist(), abs=1e-6)
    assert found["metabolite"].tolist() == ["C90001"] * 4 + ["C90021"] * 2 and len(empty.get_run().knockouts) == 6
    empty.build(graph_file(tmp_path, {}), replace_graph=True)
    assert empty.query(CONTROLS).equals(found)
    empty.drop("demo")
    assert empty.query(CONTROLS).empty


def test_a_genes_loss_names_the_pathway_whose_metabolites_it_makes(project, toy, tmp_path):
    files, pairs = toy
    model = cobra.io.load_json_model(files["model"])
    for number in range(31, 41):
        model.reactions.get_by_id(f"R{number}").gene_reaction_rule = pairs[30][0]
    cobra.io.save_json_model(model, tmp_path / "shared.json")
    graph = project.store.workspace.load_graph()
    pathways = pl.DataFrame(
        {"id": [f"p{n}" for n in range(10)], "name": [f"Pathway {n}" for n in range(10)], "source": "kegg"}
    )
    members = pl.DataFrame(
        [(f"kegg.compound:C{90001 + n}", f"p{n // 12}", "IN_PATHWAY", ["kegg"]) for n in range(120)],
        ["source", "target", "type", "sources"],
        orient="row",
    )
    relationships = pl.concat([graph.relationships, conform(members, RELATIONSHIPS)])
    manifest = graph.manifest | {"fingerprint": "with pathways", "sources": graph.manifest["sources"] | {"kegg": {}}}
    project.store.graph.replace(KnowledgeGraph(graph.molecules, conform(pathways, PATHWAYS), relationships, manifest))
    result = project.knockout(gene=pairs[30][0], uniform=True, model=tmp_path / "shared.json", medium=files["medium"])
    assert result.table["symbol"].tolist() == [f"C{90000 + number}" for number in range(31, 41)]
    found = result.pathways.iloc[0]
    assert (found["name"], found["overlap"], found["mean_loss"]) == ("Pathway 2", 6, 0.5)
    assert found["q_value"] == pytest.approx(10 * hypergeom.sf(5, 120, 12, 10))


def test_a_models_wrong_identifier_is_outvoted_and_a_tie_is_not_guessed(project):
    compounds = [
        Entity("named", "simulated metabolite 1", ["C90002"]),
        Entity("impostor", "something else", ["C90001"]),
        Entity("torn", "unknown", ["C90003", "C90004"]),
        Entity("plain", "unknown too", ["C90005"]),
    ]
    found = identities(compounds, "metabolite", resolver_for(project.store))
    assert found["symbol"].tolist() == ["C90001", "impostor", "torn", "C90005"] and found["id"].isna().sum() == 2
