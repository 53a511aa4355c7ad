"""What both stores must do alike."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from source_files import CODING, MIRBASE, tsv
from writing import EDGE_HEADER, graph_file, snapshot

from moda_graph import Project, StoreError
from moda_graph.pipeline.extract import induced_edges, reach, sizes_by_hops
from moda_graph.pipeline.snapshot import snapshot_of
from moda_graph.results import catalogue
from moda_graph.results.declaration import Relationship, Table, integer, text, texts
from moda_graph.workspace.workspace import now
from moda_models.network.settings import NetworkSettings

ACTIVE = "MATCH (m:Molecule) WHERE m.score IS NOT NULL OR m.is_hub IS NOT NULL OR m.communities IS NOT NULL RETURN m"
CHANGE = ["direction", "log2_fold_change", "fdr", "contrast", "omic"]
CHANGED = f"MATCH (m:Molecule) WHERE {' OR '.join(f'm.{key} IS NOT NULL' for key in CHANGE)} RETURN m"


@pytest.fixture
def built(empty, demo):
    empty.build(demo.simulation.graph_file)
    return empty


@pytest.fixture
def write(built, demo, demo_workspace):
    """Writes the trained run under a name; with `keep`, only that many of its lowest molecules and weakest effects,
    and no community."""
    trained = Project(demo_workspace).store.read_run("demo")

    def write_run(name, keep=None, replace=False):
        run = trained.copy()
        run.record.name, run.record.published_at = name, now()
        if keep:
            run.put_table("scores", run.table("scores").tail(keep).assign(communities=[[]] * keep))
            for table in ("communities", "hubs"):
                run.put_table(table, run.table(table).head(0))
            # The second contrast disagrees with the first, and is the stronger for every other molecule.
            first = run.table("effects").tail(keep)
            factors = np.resize([0.5, 2], keep)
            second = first.assign(contrast="late vs early", p_value=first["p_value"] * factors, fdr=0.25)
            second = second.assign(log2_fold_change=np.nan, direction=first["direction"].map({"up": "down", "down": "up"}))  # fmt: skip
            run.put_table("effects", pd.concat([first, second]))
        built.store.runs.write(run, replace=replace)
        return run.table("scores")

    return write_run


def assert_active(project, scores):
    found = {m["id"]: (m["score"], m["measured"], m["is_hub"], m["communities"]) for m in project.query(ACTIVE)["m"]}
    assert found == {row.id: (row.score, row.measured, row.hub, row.communities) for row in scores.itertuples()}
    hubs = project.query("MATCH (m:Molecule) WHERE m.hub_grade IS NOT NULL RETURN m.id, m.hub_community, m.hub_grade")
    expected = project.get_run().hubs[["id", "community_name", "grade"]]
    assert sorted(hubs.to_numpy().tolist()) == sorted(expected.to_numpy().tolist())
    strongest = project.get_run().effects.sort_values(["fdr", "p_value"]).drop_duplicates("id").set_index("id")[CHANGE]
    changes = {m["id"]: {key: m[key] for key in CHANGE if key in m} for m in project.query(CHANGED)["m"]}
    assert changes == {id: row.dropna().to_dict() for id, row in strongest.iterrows()}


def test_an_empty_store_says_what_to_do_and_creates_nothing(empty):
    with pytest.raises(StoreError, match="no knowledge graph; make one with `moda build"):
        empty.query("RETURN 1")
    assert not empty.path.exists()


def test_the_graph_arrives_intact(empty, tmp_path):
    name = "5'-AMP, \"x\" \\ \u03b1 '}) DETACH DELETE m //"
    files = {
        "kegg/list": tsv(("C00020", name)),
        "trrust/human": tsv(("AAA", "BBB", "Repression", "7;12")),
        "edges/list": tsv((*EDGE_HEADER, "confidence"), ("AAA", "BBB", "gene", "gene", "regulates", 0.5)),
    }
    empty.build(graph_file(tmp_path, files))
    found = empty.query("MATCH (m:Molecule {name: $name}) RETURN m.id AS id, m.name AS name", name=name)
    assert found.to_dict("records") == [{"id": "kegg.compound:C00020", "name": name}]
    assert empty.query("MATCH ()-[r:HAS_ACTIVITY]->() RETURN r.pubmed AS papers")["papers"].tolist() == [[], []]
    (row,) = empty.query("MATCH (a)-[r:REGULATES]->(b) RETURN a.symbol AS a, type(r) AS t, r").to_dict("records")
    assert row == {
        "a": "AAA",
        "t": "REGULATES",
        "r": {"sources": ["edges", "trrust"], "confidence": 0.5, "sign": -1, "pubmed": [7, 12]},
    }
    assert (
        empty.query("MATCH (m:Molecule) WHERE m.degree >= $least RETURN sum(m.degree) AS n", least=np.int64(1))["n"][0]
        == 6
    )


@pytest.mark.parametrize("seed", range(2))
def test_the_disease_network_equals_networkxs(empty, tmp_path, seed):
    graph = nx.relabel_nodes(nx.powerlaw_cluster_graph(300, 2, 0.3, seed=seed), lambda n: f"hgnc:{n + 1}")
    relations = ("interacts_with", "signals_to", "regulates")
    edges = [(a, b, "gene", "gene", relations[n % 3]) for n, (a, b) in enumerate(graph.edges)]
    to_water = [(gene, "C00001", "gene", "metabolite", "acts_on") for gene in ("hgnc:250", "hgnc:299", "hgnc:200")]
    genes = tsv(("hgnc_id", "symbol", "locus_type"), *((gene, gene.replace(":", ""), CODING) for gene in graph))
    empty.build(graph_file(tmp_path, {"hgnc/genes.txt": genes, "edges/list": tsv(EDGE_HEADER, *edges, *to_water)}))
    graph.add_edges_from((gene, "water") for gene, *_ in to_water)

    snapshot, hub = snapshot_of(empty.store), max(graph, key=graph.degree)

    @given(st.sets(st.sampled_from(sorted(set(graph) - {"water"})), min_size=1), st.integers(1, 6), st.integers(1, 60))
    @example({hub, "hgnc:250", "hgnc:299"}, 3, 9)
    @settings(max_examples=15)
    def agrees(seeds, hops, most):
        # A walk ends at a molecule above the cap, which only a seed may lead to.
        steps = [(a, b) for a, b in graph.to_directed().edges if a in seeds or max(graph.degree[a], graph.degree[b]) <= most]  # fmt: skip
        allowed = nx.DiGraph([step for step in steps if "water" not in step])
        allowed.add_nodes_from(seeds)
        expected = nx.multi_source_dijkstra_path_length(allowed, seeds, cutoff=hops)
        limits = NetworkSettings(hops=hops, max_degree=most)
        assert reach(empty.store, seeds, limits, named=True) == expected
        with pytest.MonkeyPatch.context() as patch:  # so small a graph never needs the query for large frontiers
            patch.setattr("moda_graph.pipeline.extract._SMALL_FRONTIER", 0)
            assert reach(empty.store, seeds, limits, named=True) == expected
        sizes = [len(nx.multi_source_dijkstra_path_length(allowed, seeds, cutoff=each)) for each in range(1, 6)]
        assert [each.molecules for each in sizes_by_hops(snapshot, expected, limits, [])] == sizes
        found = induced_edges(snapshot.tables, snapshot.rows_of(sorted(expected)))[["source", "target"]].to_numpy()
        assert sorted(map(sorted, found)) == sorted(map(sorted, graph.subgraph(expected).edges))

    agrees()


def test_only_a_seed_mirnas_best_targets_are_followed(empty, tmp_path):
    pairs = [("5p", "AAA", 0.2), ("5p", "BBB", 0.9), ("5p", "CCC", 0.2), ("3p", "AAA", 1), ("3p", "BBB", 1)]
    rows = [(f"hsa-miR-21-{arm}", gene, "mirna", "gene", "targets", confidence) for arm, gene, confidence in pairs]
    empty.build(graph_file(tmp_path, {"mirbase/gff": MIRBASE, "edges/list": tsv((*EDGE_HEADER, "confidence"), *rows)}))
    found = reach(empty.store, ["mirbase:MIMAT0000076"], NetworkSettings(hops=3, targets_per_mirna=2), named=False)
    assert found == {"mirbase:MIMAT0000076": 0, "hgnc:2": 1, "hgnc:3": 1, "ec:2.3.1.21": 2}


def test_runs_stay_side_by_side_and_switching_leaves_no_stale_value(built, write):
    whole, small = write("whole"), write("x'}) DETACH DELETE m", keep=5)
    assert_active(built, small)
    counts = built.query("MATCH (r:Run)-[:SCORED]->() RETURN r.name AS run, count(*) AS n ORDER BY run")
    assert counts["n"].tolist() == [len(whole), 5]
    assert len(built.query("effects")) == 10
    assert built.query("effects", contrast="Late vs early", omic="mrna")["contrast"].unique() == ["late vs early"]
    built.use("whole")
    described = ["name", "contrast", "direction", "grade", "family"]
    communities = pd.DataFrame(built.query("MATCH (c:Community) RETURN c ORDER BY c.id")["c"].tolist())
    assert communities[described].to_dict("list") == built.get_run().communities[described].to_dict("list")
    assert_active(built, whole)
    assert built.runs()["active"].tolist() == [True, False]
    built.drop("whole")
    assert_active(built, small)
    assert built.query("MATCH (c:Community) RETURN count(c) AS n")["n"][0] == 0
    built.drop("x'}) DETACH DELETE m")
    assert built.query(CHANGED).empty
    assert built.query(ACTIVE).empty and built.runs().empty and not list((built.path / "runs").iterdir())


def test_only_the_leading_predictions_with_skill_are_in_the_graph(built, demo_workspace):
    run = Project(demo_workspace).store.read_run("demo")
    genes = run.table("scores").query("kind == 'protein'")["id"].head(510).tolist()
    row = run.table("hidden").iloc[0].to_dict() | {"omic": "mrna", "skill": "skill shown"}
    rows = [row | {"id": gene, "contrast": "many", "score": 1 - n / 1000} for n, gene in enumerate(genes)]
    rows.append(row | {"id": genes[0], "contrast": "walk", "skill": "no better than a random walk"})
    rows.append(row | {"id": genes[0], "contrast": "chance", "skill": "no skill"})
    run.put_table("hidden", pd.DataFrame(rows))
    built.store.runs.write(run, replace=False)
    found = built.query("hidden", limit=1000)
    assert len(genes) > 500 and found.query("contrast == 'many'")["id"].tolist() == genes[:500]
    (walk,) = found.query("contrast != 'many'").to_dict("records")
    assert walk["contrast"] == "walk" and all(walk[key] == row[key] for key in ("direction", "change", "low", "high"))
    assert len(built.get_run().hidden) == len(rows)


def test_a_run_is_replaced_only_when_asked(built, write):
    first = write("run")
    with pytest.raises(StoreError, match="--replace"):
        write("run", keep=5)
    assert_active(built, first)
    assert_active(built, write("run", keep=5, replace=True))
    assert len(built.get_run("run").scores) == built.query("MATCH ()-[s:SCORED]->() RETURN count(s) AS n")["n"][0] == 5


def test_a_new_graph_keeps_every_run(built, write, tmp_path):
    write("first", keep=5)
    write("run")
    built.build(graph_file(tmp_path, {}), replace_graph=True)
    assert_active(built, scores := write("last"))
    assert built.get_run("run").scores.equals(scores) and built.runs()["current_graph"].tolist() == [False] * 3
    assert built.query("MATCH ()-[s:SCORED]->() RETURN count(s) AS n")["n"][0] == 5 + 2 * len(scores)
    assert built.query("MATCH ()-[r:INTERACTS_WITH]->() RETURN count(r) AS n")["n"][0] == 0
    assert built.store.read("molecules", kinds=["metabolite"]).collected()["id"] == []


def test_a_table_enters_the_graph_by_its_declaration_alone(empty, demo, demo_workspace, monkeypatch, tmp_path):
    columns = {"id": text("The molecule"), "order": integer("A word of Cypher's"), "targets": texts("A list")}
    graph = Relationship("PROPOSES", ["order", "targets"])
    declared = Table("proposals", "detect", "For a test", columns, shared=True, graph=graph)
    monkeypatch.setattr(catalogue, "FILES", [*catalogue.FILES, declared])
    run = Project(demo_workspace).store.read_run("demo")
    run.put_table("proposals", pd.DataFrame({"id": ["hgnc:1", "hgnc:99999"], "order": [2, None], "targets": [["a"], []]}))  # fmt: skip
    empty.build(graph_file(tmp_path, {}))
    empty.store.runs.write(run, replace=False)
    found = empty.query("MATCH (:Run)-[p:PROPOSES]->(m:Molecule) RETURN m.retired AS retired, p ORDER BY m.id")
    assert found.to_numpy().tolist() == [[False, {"order": 2, "targets": ["a"]}], [True, {"targets": []}]]
    empty.drop("demo")
    assert empty.query("MATCH ()-[p:PROPOSES]->() RETURN p").empty


def test_graded_processes_enter_the_graph_even_if_it_lacks_their_sets(built, demo_workspace):
    run = Project(demo_workspace).store.read_run("demo")
    rows = {"id": ["set:a", "set:a", "set:b"], "contrast": ["x", "y", "x"], "grade": ["finding", "changed", "none"]}
    run.put_table("processes", pd.DataFrame(rows).assign(name="Mine", source="class", direction="up"))
    for _ in range(2):
        built.store.runs.write(run, replace=True)
    found = built.query("MATCH (:Run)-[a:ALTERS]->(p:Pathway) RETURN p.id, p.name, a.grade ORDER BY a.contrast")
    assert found.to_numpy().tolist() == [["set:a", "Mine", "finding"], ["set:a", "Mine", "changed"]]
    assert built.query("MATCH (m:Molecule) WHERE m.retired RETURN m").empty
    built.drop("demo")
    assert built.query("MATCH ()-[a:ALTERS]->() RETURN a").empty


def test_a_query_cannot_write(built, tmp_path):
    before = snapshot(tmp_path)
    for cypher in (
        "MATCH (m:Molecule) DETACH DELETE m",
        "CREATE (:Run {name: 'x'})",
        "MATCH (m:Molecule) SET m.name = 'x'",
    ):
        with pytest.raises(StoreError, match="read-only"):
            built.query(cypher)
    for cypher in (
        f"COPY (RETURN 1) TO '{tmp_path}/a.csv'",
        f"RETURN 1; COPY (RETURN 1) TO '{tmp_path}/a.csv'",
        "MATCH (m",
    ):
        with pytest.raises(StoreError):
            built.query(cypher)
    assert built.query("MATCH (m:Molecule) WHERE m.name <> ';' RETURN count(m) AS n;")["n"][0] == 1020
    assert snapshot(tmp_path) == before


def test_an_unknown_run_is_named(built, write):
    write("prad")
    for action in (built.use, built.drop, built.get_run):
        with pytest.raises(StoreError, match="no run named 'pard'; did you mean 'prad'"):
            action("pard")


def test_the_same_seed_gives_the_same_files_on_each_store(built, demo, demo_workspace):
    built.run(demo.simulation.study_file)
    again, first = snapshot(built.path / "runs/demo"), snapshot(demo_workspace / "runs/demo")
    assert {name for name in first if first[name] != again[name]} == {"run.json", "study_file.txt"}
