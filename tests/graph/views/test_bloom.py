import json
import os
import shutil

import networkx as nx
import pandas as pd
import pytest
from neo4j.graph import Node, Path
from writing import AWKWARD

from moda_graph import Project
from moda_graph.views.bloom import perspective
from moda_graph.workspace.workspace import now


@pytest.fixture
def shown(annotated, server, driver, tmp_path):
    with Project(shutil.copytree(annotated.path, tmp_path / "workspace"), neo4j=server.uri) as project:
        project.push()
        yield project


def shapes(value, path=""):
    """Each object's place with its keys, and each value's place with its type."""
    if isinstance(value, dict):
        is_lookup = path.endswith(("/labels", "/stats/relationshipTypes"))
        yield from () if is_lookup else [(path, frozenset(value))]
        for key, each in value.items():
            yield from shapes(each, f"{path}/{'*' if is_lookup else key}")
    elif isinstance(value, list):
        for each in value:
            yield from shapes(each, f"{path}[]")
    elif value is not None:
        yield path, float if type(value) is int else type(value)


def test_the_perspective_has_the_structure_of_real_exports(annotated, real_data):
    real = {each for path in (real_data / "bloom").glob("*.json") for each in shapes(json.loads(path.read_text()))}
    ours = set(shapes(json.loads(perspective(annotated.files, {"ACTS_ON": 1}))))
    assert ours - real == set() and len(ours) > 90


def test_each_search_phrase_returns_the_right_nodes(shown, annotated, driver):
    run, other = annotated.run, annotated.files.copy()
    first, second = run.hubs["id"][:2]
    other.record.name, other.record.published_at = "other", now()
    other.put_table("scores", run.scores.assign(hub=run.scores["id"].isin([first, second])))
    shown.store.runs.write(other, replace=False)
    shown.use(run.name)
    content = json.loads(shown.bloom()[0].read_text())
    graph = nx.from_pandas_edgelist(
        pd.read_parquet(shown.path / "graph/relationships.parquet").query("type != 'IN_PATHWAY'")
    )
    far, hidden = "hgnc:900001", set(run.hubs.query("not measured")["id"])
    (pathway,) = run.pathways_of(1)["pathway"]
    findings = run.communities.query("disease_related")
    risen = run.processes.query("grade in ['finding', 'changed'] and direction == 'up'")["id"]
    rising = run.hidden.query("direction == 'up' and skill != 'no skill'")
    cause = run.upstream.iloc[0]
    cases = {
        "Findings": ([], {*findings["community"], *run.hubs["id"]}),
        "Communities named $name": (["plant"], {1, *run.communities["members"][0]}),
        "Processes that went $direction": (["Up"], {run.name, *risen}),
        "Predicted to go $direction": (["Up"], {run.name, *rising["id"][:25]}),
        "Upstream causes": ([], {run.name, cause["id"], *run.table("upstream_communities")["community"]}),
        "Targets of $molecule": ([cause["symbol"]], {cause["id"], *cause["target_ids"]}),
        "Hubs of $run": (["other"], {first, second}),
        "Hidden hubs": (
            [],
            {run.name, *hidden} | {n for each in hidden for n in graph[each] if n in set(run.hubs["id"])},
        ),
        "Drugs for hubs": ([], set()),  # this graph has none; see test_drugs.py
        "Community $rank": ([2], set(run.communities["members"][1])),
        "Pathways of community $rank": ([1], {1, pathway}),
        "Neighbours of $molecule": ([AWKWARD[0]], {first, *graph[first]}),
        "Paths from $molecule to $other_molecule": (
            [run.hubs["symbol"][0], "SIM1"],
            {each for path in nx.all_shortest_paths(graph, first, far) for each in path},
        ),
        "Shared by $run and $other_run": (
            [run.name, "other"],
            {run.name, "other", first, second, *run.pathways.query("disease_related")["pathway"]},
        ),
    }
    assert {each["text"] for each in content["templates"]} == cases.keys()
    for phrase in content["templates"]:
        values, expected = cases[phrase["text"]]
        parameters = {each["name"][1:]: value for each, value in zip(phrase["params"], values, strict=True)}
        cells = [cell for record in driver.execute_query(phrase["cypher"], parameters).records for cell in record]
        nodes = [n for cell in cells for n in (cell.nodes if isinstance(cell, Path) else [cell]) if isinstance(n, Node)]
        assert {node.get("id", node["name"]) for node in nodes} == expected, phrase["text"]

    indexed = shown.query(
        "SHOW INDEXES YIELD type, labelsOrTypes, properties WHERE type = 'RANGE' RETURN labelsOrTypes[0], properties[0]"
    )
    described = {(each["label"], key["key"]) for each in content["metadata"]["indexes"] for key in each["propertyKeys"]}
    assert described <= set(indexed.itertuples(index=False, name=None))
    search = "CALL db.index.fulltext.queryNodes('moda_search', $text) YIELD node RETURN node.id AS id"
    assert shown.query(search, text=run.hubs["symbol"][0].lower())["id"].tolist() == [first]
    rules = content["categories"][0]["styleRules"]
    assert float(rules[-1]["maxSizeValue"]) == pytest.approx(run.scores["score"].max(), abs=1e-5)
    marked = shown.query("MATCH (m:Molecule {run_role: $role}) RETURN m.id AS id", role=rules[2]["conditionValue"])
    assert set(marked["id"]) == hidden
    (communities,) = (each for each in content["categories"] if each["name"] == "Community")
    first = shown.query("MATCH (c:Community {rank: 1}) RETURN c")["c"][0]
    fitting = [each for each in communities["styleRules"] if first[each["basedOn"].removesuffix("_string")] == each["conditionValue"]]  # fmt: skip
    assert (first[communities["captionKeys"][1]], fitting[0]["color"], fitting[1]["size"]) == ("Planted", "#D55E00", 2)


def test_browser_draws_a_community_in_our_style(shown, annotated, server, chromium):
    content, style = (path.read_text() for path in shown.bloom())
    cypher = next(each["cypher"] for each in json.loads(content)["templates"] if each["text"] == "Community $rank")
    with chromium.new_context(viewport={"width": 1400, "height": 1000}) as context:
        context.route(
            "**",
            lambda route: (
                route.continue_()
                if route.request.url.startswith(server.browser)
                or route.request.url == server.browser.removesuffix("browser/")
                else route.abort()
            ),
        )
        page = context.new_page()
        page.goto(server.browser)
        page.get_by_test_id("username").fill("neo4j")
        page.get_by_test_id("password").fill(os.environ["NEO4J_PASSWORD"])
        page.get_by_test_id("connect").click()
        page.get_by_text("You are connected").first.wait_for()
        dropped = page.evaluate_handle(
            "text => { const data = new DataTransfer(); data.items.add(new File([text], 'moda.grass')); return data }",
            style,
        )
        for event in ("dragover", "drop"):
            page.get_by_test_id("stream").dispatch_event(event, {"dataTransfer": dropped})
        page.get_by_text(":style", exact=False).first.wait_for()
        page.locator("#monaco-main-editor").click()
        page.keyboard.insert_text(cypher.replace("$rank", "1").replace("\n", " "))
        page.keyboard.press("Control+Enter")
        nodes = page.locator("g.node")
        nodes.nth(annotated.run.communities["size"][0] - 1).wait_for()
        drawn = {
            "".join(node.locator("text").all_text_contents()).replace(" ", ""): node.locator("circle.b-outline")
            for node in nodes.all()
        }
        assert drawn.keys() == {label.replace(" ", "") for label in annotated.run.communities["labels"][0]}
        ringed = {name for name, circle in drawn.items() if circle.get_attribute("stroke") == "#D55E00"}
        assert ringed == set(annotated.run.hubs["symbol"]) & drawn.keys()
        assert {circle.get_attribute("fill") for circle in drawn.values()} - {"#009E73"} == {"#56B4E9"}
