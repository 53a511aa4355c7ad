"""Every query of the cookbook, on both stores, against the files and NetworkX."""

import json
import shutil

import networkx as nx
import pandas as pd
import pytest
from writing import AWKWARD

from moda_graph import InputError, Project, StoreError
from moda_graph.workspace.workspace import now


def test_every_query_gives_what_the_files_say(annotated, uri, tmp_path):
    run, other = annotated.run, annotated.files.copy()
    hubs, members = run.hubs, set(run.communities["members"][0])
    links = pd.read_parquet(annotated.path / "graph/relationships.parquet").query("type != 'IN_PATHWAY'")
    graph = nx.from_pandas_edgelist(links)
    first, second = hubs["id"][:2]
    far = max((steps := nx.shortest_path_length(graph, first)), key=steps.get)
    compound = next(each for each in sorted(members) if each.startswith("kegg"))
    other.record.name, other.record.published_at = "other", now()
    other.put_table("scores", run.scores.assign(hub=run.scores["id"].isin([first, second])))
    knockout = {"gene_id": first, "gene": "g", "metabolite_id": compound, "metabolite_symbol": "m", "metabolite": "m"}
    other.put_table("knockouts", pd.DataFrame([knockout | {"screen": "m", "group": "all", "loss": 0.5}]))
    pathway = run.pathways.query("disease_related")["pathway"].tolist()
    folder = shutil.copytree(annotated.path, tmp_path / "workspace")
    with Project(folder, neo4j="") as local:
        local.store.runs.write(other, replace=False)
        local.use(run.name)
    inside = links[links["source"].isin(members) & links["target"].isin(members)]
    cases = {
        "hubs": ({}, hubs["id"]),
        "hidden_hubs": ({}, hubs["id"][~hubs["measured"]]),
        "community_members": ({}, members),
        "community_links": ({"community": "1"}, inside["source"]),
        "community_pathways": ({}, pathway),
        "shared_pathways": ({}, pathway),
        "molecule_in_runs": ({"molecule": AWKWARD[0].upper()}, [first, first]),
        "neighbours": ({"molecule": hubs["symbol"][0]}, graph[first]),
        "common_neighbours": ({"molecule": first, "other_molecule": second}, nx.common_neighbors(graph, first, second)),
        "molecule_pathways": ({"molecule": first}, [*pathway, f"reactome:R-HSA-{(int(hubs['symbol'][0][3:]) - 1) % 20 + 3}"]),
        "shared_hubs": ({"other_run": "other"}, [first, second]),
        "recurring_hubs": ({}, [first, second]),
        "effects": ({"limit": 10_000, "omic": "mrna"}, run.effects.query("omic == 'mrna'")["id"]),
        "molecule_effects": ({"molecule": run.effects["id"][0]}, [run.effects["id"][0]] * 2),
        "knockouts": ({"run": "other"}, [first]),
    }  # fmt: skip
    with Project(folder, neo4j=uri) as project:
        if uri:
            project.push()
        tested_elsewhere = {"shortest_paths", "central_molecules", "hub_regulators"}
        assert set(project.cookbook()["name"]) == cases.keys() | tested_elsewhere
        for name, (parameters, expected) in cases.items():
            assert sorted(project.query(name, **parameters)["id"]) == sorted(expected) != [], name
        assert set(AWKWARD) < set(project.query("hubs")["name"])
        assert project.runs()["name"].tolist() == [AWKWARD[0], "other"]
        if uri:
            paths = project.query("shortest_paths", molecule=first, other_molecule=far, limit=1000)["ids"]
            assert sorted(paths) == sorted(nx.all_shortest_paths(graph, first, far))
        else:
            with pytest.raises(StoreError, match="needs Neo4j"):
                project.query("shortest_paths", molecule=first, other_molecule=far)

        hub = hubs["symbol"][0]
        added = [f"SIM1\t{target}\tprotein\tprotein\tregulates\n" for target in (hub, "SIM2")]
        files = shutil.copytree(annotated.graph.parent, tmp_path / "files")
        (files / "edges.tsv").write_text((files / "edges.tsv").read_text() + "".join(added))
        project.build(files / "graph.toml", replace_graph=True)
        assert project.query("hub_regulators")[["symbol", "hubs", "targets"]].to_numpy().tolist() == [["SIM1", 1, 2]]


def test_a_query_runs_by_name_and_a_slip_is_never_an_empty_answer(moda, project):
    listed = {each["name"]: each for each in json.loads(moda("query", "--format", "json").stdout)}
    assert listed["shortest_paths"]["stores"] == "Neo4j" and listed["neighbours"]["parameters"] == "molecule"
    assert "SIM" in moda("query", "community-links", "-p", "community=2").stdout
    for name, parameters, message in [
        ("neighbors", {}, "did you mean 'neighbours'"),
        ("neighbours", {}, "-p molecule=VALUE"),
        ("neighbours", {"molecule": "SIM3777"}, "no molecule 'SIM3777'"),
        ("neighbours", {"molecul": "SIM1"}, "did you mean 'molecule'"),
        ("effects", {"contrast": "disease"}, "it has 'disease vs healthy'"),
        ("hidden_hubs", {"run": "dmeo"}, "no run named"),
        ("community_links", {"community": "first"}, "whole number"),
    ]:
        with pytest.raises((InputError, StoreError), match=message):
            project.query(name, **parameters)
