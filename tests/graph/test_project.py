import pandas as pd
import pytest
from writing import frames, graph_file, snapshot, study_of

import moda_graph as moda
from moda_graph.demo import run_demo
from moda_graph.demo.simulation import simulate


def test_the_demo_finds_the_planted_community_with_its_hidden_members(demo):
    assert demo.found >= demo.simulation.planted and len(demo.found) <= 18
    hubs = demo.run.hubs
    hidden = set(hubs.loc[~hubs["measured"], "symbol"])
    assert hidden <= demo.simulation.hidden and len(hidden) == 3
    assert demo.run.record["communities_tested"] > 40, "the decoys should have been tested"
    assert demo.run.communities[["grade", "direction"]].iloc[0].tolist() == ["finding", "up"]
    assert demo.run.communities["disease_related"].sum() == 1


def test_without_signal_the_demo_finds_nothing(project):
    outcome = run_demo(project, signal=False)
    assert outcome.run.hubs.empty
    assert set(outcome.run.communities["grade"]) == {"none"}
    assert any("No single molecule is differential" in each for each in outcome.run.caveats)


def test_seeds_without_a_changed_module_give_no_finding(project, tmp_path):
    run = project.run(simulate(tmp_path / "scattered", planted_effect=0, rna_only=True).study_file, name="scattered")
    assert not run.communities["disease_related"].any()
    assert "finding" not in {*run.hubs["grade"], *run.upstream["grade"]}


def test_the_demo_never_replaces_a_real_graph(tmp_path):
    with moda.Project(tmp_path / "w") as project:
        project.build(graph_file(tmp_path, {}))
        with pytest.raises(moda.StoreError, match="real graph"):
            run_demo(project)


def test_dataframes_in_any_order_give_the_files_result(project, demo):
    samples, matrix = frames(demo)
    run = project.run(study_of(samples.iloc[::-1].reset_index(drop=True), matrix.iloc[::-1, ::-1]))
    pd.testing.assert_frame_equal(run.scores, demo.run.scores)


def test_precomputed_features_say_that_one_test_was_made_and_hide_no_seed(project, demo):
    features = demo.run.importance[["feature", "vip", "forest", "t"]]
    seeds = [*demo.run.scores.query("seed")["symbol"], *demo.simulation.hidden]
    run = project.run(
        moda.Study(
            name="ready", precomputed={"features": features, "seeds": pd.DataFrame({"node": [*seeds, "NOSUCH"]})}
        )
    )
    valueless = run.scores[run.scores["symbol"].isin(demo.simulation.hidden)]
    assert len(valueless) == 5 and valueless["measured"].all() and not valueless["hub"].any()
    assert run.record["results"]["tests"] == ["stands_out"] and "Without samples" in run.summary()
    assert run.mapping.query("feature == 'NOSUCH'")["reason"].tolist() == ["unknown identifier"]


def test_named_seeds_replace_the_chosen_ones_and_every_feature_is_accounted_for(project, demo):
    samples, matrix = frames(demo)
    first, constant = matrix.index[:2]
    matrix = pd.concat([matrix, matrix.iloc[:1].rename({first: "2-Sep"})])
    matrix.loc[constant] = 1.0
    measured = project.score(study_of(samples, matrix, seeds={"molecules": ["SIM7", "C90001"]}))
    assert set(measured.query("seed")["id"]) == {"hgnc:900007", "kegg.compound:C90001"}
    mapping = pd.read_csv(project.path / "drafts/frames/mapping.tsv", sep="\t").query("omic == 'mrna'")
    assert len(mapping) == len(matrix)
    assert mapping.dropna(subset="reason")[["feature", "reason"]].to_numpy().tolist() == [["2-Sep", "spreadsheet date"]]
    (silent,) = mapping.query("not tested")["id"]
    assert measured.loc[measured["id"] == silent, "importance"].isna().tolist() == [True]


def test_a_stage_refuses_a_draft_of_another_graph(project, demo, tmp_path):
    project.score(demo.simulation.study_file)
    project.build(graph_file(tmp_path, {}))
    before = snapshot(project.path)
    with pytest.raises(moda.StoreError, match="graph has changed"):
        project.extract()
    assert snapshot(project.path) == before


def test_the_network_is_exported_for_pyg(demo):
    data = demo.run.to_pyg()
    pairs = {frozenset((data.id[a], data.id[b])) for a, b in data.edge_index.T.tolist()}
    assert data.validate() and data.is_undirected()
    assert pairs == set(map(frozenset, demo.run.edges[["source", "target"]].to_numpy()))
    assert {data.id[row] for row in data.y.isnan().nonzero().ravel()} == set(
        demo.run.scores.query("not measured")["id"]
    )


def test_an_abandoned_draft_does_not_displace_a_later_run(project, demo):
    project.train(epochs=2)
    project.run(demo.simulation.study_file, replace=True)
    assert project.detect().scores.equals(demo.run.scores)
