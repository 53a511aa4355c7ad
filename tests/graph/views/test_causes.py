"""Upstream causes wherever results are shown: in words, the report, the exports and both stores."""

import json
import shutil
from types import SimpleNamespace

import networkx as nx
import pandas as pd
import pytest
import torch
from browsing import opened
from click.testing import CliRunner

from moda_graph import Project, StoreError
from moda_graph.cli import main
from moda_graph.demo import simulate

pytestmark = pytest.mark.slow
PAPER = 12345678


@pytest.fixture(scope="module", params=[2.2, 0], ids=["beside a community", "alone"])
def lone(request, tmp_path_factory):
    """An unmeasured factor that is less active. Its targets lie far apart, so it explains no community."""
    folder = tmp_path_factory.mktemp("lone")
    simulation = simulate(folder / "files", planted_effect=request.param, scattered_effect=0, rna_only=True)
    values = pd.read_csv(folder / "files/mrna.tsv", sep="\t", index_col=0)
    edges = pd.read_csv(folder / "files/edges.tsv", sep="\t")
    graph = nx.from_pandas_edgelist(edges)
    symbol = min((each for each in graph if each.startswith("SIM") and each not in values.index), key=graph.degree)
    in_modules = [each for each in values.index if graph.degree[each] > 12 and each not in simulation.planted]
    apart = []
    for gene in in_modules:
        if gene != simulation.cause and all(len(set(graph[gene]) & set(graph[each])) < 3 for each in apart):
            apart.append(gene)
    signs = pd.Series([1, -1] * 8, apart[:16])
    values.loc[signs.index, values.columns.str.endswith("disease")] -= 2 * signs.to_numpy()[:, None]
    values.to_csv(folder / "files/mrna.tsv", sep="\t")
    own = pd.DataFrame({"source": symbol, "target": signs.index, "sign": signs.to_numpy(), "pubmed": str(PAPER)})
    own = own.assign(source_type="protein", target_type="protein", relation="regulates")
    pd.concat([edges, own]).to_csv(folder / "files/edges.tsv", sep="\t", index=False)
    with Project(folder / "workspace") as project:
        project.build(simulation.graph_file)
        run = project.run(simulation.study_file)
    hub = run.hubs.set_index("symbol").loc[symbol]
    assert (hub["role"], hub["direction"], hub["measured"]) == ("upstream", "down", False) and pd.isna(hub["community"])
    assert run.communities["disease_related"].any() == bool(request.param)
    causes = {symbol: "down"} | ({simulation.cause: "up"} if request.param else {})
    return SimpleNamespace(run=run, path=project.path, symbol=symbol, id=hub["id"], signs=signs, causes=causes)


def test_the_demo_finds_its_unchanged_cause(demo):
    best, hubs = demo.run.upstream.iloc[0], demo.run.hubs.set_index("symbol")
    assert (best["symbol"], best["direction"], best["grade"]) == (demo.simulation.cause, "up", "finding")
    assert best["fdr"] > 0.05 and (demo.run.upstream["grade"][1:] == "none").all()
    assert hubs.loc[best["symbol"], ["role", "community"]].tolist() == ["upstream", 1]


def test_the_words_tell_a_cause_from_a_hidden_hub(lone):
    summary, hidden = lone.run.summary(), (lone.run.hubs["role"] == "hidden").sum()
    assert f"The transcription factor {lone.symbol} may be less active in disease vs healthy" in summary
    assert f"of which {len(lone.causes)} upstream, {hidden} hidden" in summary and "no hubs" not in summary
    assert ("are predictions" in summary) == bool(hidden)
    listed = CliRunner().invoke(main, ["-w", str(lone.path), "hubs"], catch_exceptions=False).output
    assert listed.count("that of its activity") == 1 and "nan" not in listed


def test_the_report_shows_causes(lone, chromium, tmp_path):
    with opened(chromium, lone.run.report(tmp_path / "report.html")) as page:
        assert set(page.locator("#causes td:first-child").all_inner_texts()) >= set(lone.causes)
        targets = page.locator("#causes tr", has_text="less active").first.locator("td").last.inner_text()
        assert set(targets.split(" and ")[0].split(", ")) <= set(lone.signs.index) and targets.endswith(" more")
        row = page.locator("#hubs tr", has_text="less active")
        assert "upstream cause" in row.inner_text() and not {"explains", "predicted"} & set(row.inner_text().split())
        row.locator("a").click()
        page.locator("#portrait", has_text="one of the best upstream causes").wait_for()
        assert "leaving out the cause's own measurement" in page.locator("#methods").inner_text()


def test_the_exports_give_a_cause_its_activity_and_no_membership(lone, tmp_path):
    lone.run.export(tmp_path)
    graphml = [node for _, node in nx.read_graphml(tmp_path / "network.graphml").nodes(data=True)]
    (cx2,) = (each["nodes"] for each in json.loads((tmp_path / "network.cx2").read_text()) if "nodes" in each)
    saved = torch.load(tmp_path / "network.pt")
    pyg = pd.DataFrame({key: list(saved[key]) for key in ("symbol", "activity", "community")}).to_dict("records")
    own = lone.run.scores.set_index("symbol")["communities"]
    for nodes in (graphml, [each["v"] for each in cx2], pyg):
        assert {node["symbol"]: node["activity"] for node in nodes if node.get("activity")} == lone.causes
        assert all(int(node.get("community", 0)) in (own[node["symbol"]] or [0]) for node in nodes)
    sheets = pd.read_excel(tmp_path / "results.xlsx", sheet_name=None)
    assert sheets["Causes (leading part)"].set_index("symbol")["direction"].to_dict() == lone.causes
    assert set(sheets["Causes of communities"]["symbol"]) == lone.causes.keys() - {lone.symbol}


def test_causes_enter_and_leave_the_graph_with_their_run(lone, uri, tmp_path):
    with Project(shutil.copytree(lone.path, tmp_path / "workspace"), neo4j=uri) as project:
        for _ in range(2):
            with Project(project.path, neo4j="") as local:
                local.publish("demo", replace=True)
            if uri:
                project.push(replace=True)
        assert sorted(project.query("causes")[["symbol", "direction"]].itertuples(False)) == sorted(lone.causes.items())
        assert project.query("community_causes", community=1)["symbol"].tolist() == list(lone.causes)[1:]
        targets = project.query("cause_targets", molecule=lone.symbol).set_index("symbol")
        assert len(targets) == 10 and targets["sign"].to_dict() == lone.signs[targets.index].to_dict()
        assert targets["pubmed"].map(list).tolist() == [[PAPER]] * 10
        hubs = project.query("hubs").set_index("symbol")
        assert hubs["activity"].dropna().to_dict() == lone.causes and pd.isna(hubs.loc[lone.symbol, "community_name"])
        assert set(project.query("hidden_hubs")["id"]) == set(lone.run.hubs.query("role == 'hidden'")["id"])
        if uri:
            marked = project.query("MATCH (m:Hub {run_role: 'upstream hub'}) RETURN m.symbol AS symbol")
            assert set(marked["symbol"]) == set(lone.causes)
        project.drop("demo")
        assert project.query("MATCH ()-[r:HAS_CAUSE|EXPLAINS]->() RETURN r").empty
        assert project.query("MATCH (m:Molecule) WHERE m.hub_role IS NOT NULL RETURN m.id").empty


def test_a_teams_own_relationships_of_those_types_are_not_claimed(published, project):
    project.publish("demo", replace=True)
    ends = "MATCH (run:Run), (c:Community {rank: 1}), (m:Molecule {symbol: 'SIM1'})"
    for own in ("(:Paper)-[r:EXPLAINS {role: 'x'}]->(c)", "(m)-[r:EXPLAINS]->(c)", "(run)-[r:HAS_CAUSE]->(m)"):
        (key,) = published.write(f"{ends} CREATE {own} RETURN elementId(r) AS key")["key"]
        with pytest.raises(StoreError, match="notes on 1 of"):
            published.push(replace=True)
        published.write("MATCH ()-[r]->() WHERE elementId(r) = $key DELETE r", key=key)
    published.write(f"{ends} CREATE (run)-[:EXPLAINS {{role: 'x'}}]->(m)-[:EXPLAINS {{role: 'x'}}]->(:Disease)")
    published.push(replace=True)
    assert len(published.query("MATCH ()-[r:EXPLAINS {role: 'x'}]->() RETURN r")) == 2
    with pytest.raises(StoreError, match="notes on 1 of"):
        published.drop("demo")
