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
    compound = next(each for each in sorted(graph) if each.startswith("kegg"))
    findings, processes = (
        run.communities.query("disease_related"),
        run.processes.query("grade in ['finding', 'changed']"),
    )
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
    own_pathways = ["reactome:R-HSA-2", f"reactome:R-HSA-{(int(hubs['symbol'][0][3:]) - 1) % 20 + 3}"]
    cases = {
        "hubs": ({}, hubs["id"]),
        "hidden_hubs": ({}, hubs["id"][~hubs["measured"]]),
        "hidden": ({"limit": 10_000, "contrast": "Disease vs healthy"}, run.hidden.query("skill != 'no skill'")["id"]),
        "communities": ({}, run.communities.query("grade in ['finding', 'changed']")["community"]),
        "processes": ({"contrast": "Disease vs healthy"}, processes["id"]),
        "shared_processes": ({"other_run": "other"}, processes.query("grade == 'finding'")["id"]),
        "molecule_communities": ({"molecule": first}, hubs["communities"][0] * 2),
        "molecule_processes": ({"molecule": first}, set(own_pathways) & set(processes["id"])),
        "community_members": ({}, findings["members"].explode()),
        "community_links": ({"community": "1"}, inside["source"]),
        "community_pathways": ({}, pathway),
        "shared_pathways": ({}, set(pathway)),
        "molecule_in_runs": ({"molecule": AWKWARD[0].upper()}, [first, first]),
        "neighbours": ({"molecule": hubs["symbol"][0]}, graph[first]),
        "common_neighbours": ({"molecule": first, "other_molecule": second}, nx.common_neighbors(graph, first, second)),
        "molecule_pathways": ({"molecule": first}, own_pathways),
        "shared_hubs": ({"other_run": "other"}, [first, second]),
        "recurring_hubs": ({}, [first, second]),
        "effects": ({"limit": 10_000, "omic": "mrna"}, run.effects.query("omic == 'mrna'")["id"]),
        "molecule_effects": ({"molecule": run.effects["id"][0]}, [run.effects["id"][0]] * 2),
        "causes": ({"contrast": "Disease vs healthy"}, run.upstream.query("grade in ['finding', 'changed']")["id"]),
        "cause_targets": ({"molecule": run.upstream["symbol"][0]}, run.upstream["target_ids"][0]),
        "community_causes": ({"community": 1}, run.table("upstream_communities").query("community == 1")["id"]),
        "knockouts": ({"run": "other"}, [first]),
    }  # fmt: skip
    with Project(folder, neo4j=uri) as project:
        if uri:
            project.push()
        tested_elsewhere = {"shortest_paths", "central_molecules", "hub_regulators", "molecule_sets"}
        tested_elsewhere |= {"molecule_drugs", "drug_targets"}
        assert set(project.cookbook()["name"]) == cases.keys() | tested_elsewhere
        for name, (parameters, expected) in cases.items():
            assert sorted(project.query(name, **parameters)["id"]) == sorted(expected) != [], name
        found = project.query("hubs").set_index("id")
        assert AWKWARD[0] in set(found["name"])
        described = ["name", "community_name", "grade"]
        assert found[described].to_dict("index") == hubs.set_index("id")[described].to_dict("index")
        predicted = project.query("hidden_hubs").set_index("id")[["grade", "direction", "direction_probability"]]
        assert predicted.to_dict("index") == hubs.set_index("id").query("not measured")[predicted.columns].to_dict(
            "index"
        )
        best = project.query("processes", limit=1)[["name", "direction", "grade"]]
        assert best.to_numpy().tolist() == [["Planted", "up", "finding"]]
        assert project.runs()["name"].tolist() == [AWKWARD[0], "other"]
        if uri:
            paths = project.query("shortest_paths", molecule=first, other_molecule=far, limit=1000)["ids"]
            assert sorted(paths) == sorted(nx.all_shortest_paths(graph, first, far))
        else:
            with pytest.raises(StoreError, match="needs Neo4j"):
                project.query("shortest_paths", molecule=first, other_molecule=far)

        hub = hubs["symbol"][0]
        added = [f"SIM1\t{target}\tprotein\tprotein\tregulates\t\n" for target in (hub, "SIM2")]
        files = shutil.copytree(annotated.graph.parent, tmp_path / "files")
        (files / "edges.tsv").write_text((files / "edges.tsv").read_text() + "".join(added))
        (files / "mine.gmt").write_text(f"Mine\tabout\t{hub}\tSIM2\n")
        (files / "graph.toml").write_text((files / "graph.toml").read_text() + '\n[gene_sets]\nmine = "mine.gmt"\n')
        project.build(files / "graph.toml", replace_graph=True)
        regulators = project.query("hub_regulators")[["symbol", "hubs", "targets"]].to_numpy().tolist()
        assert regulators == [[run.upstream["symbol"][0], (hubs["role"] != "upstream").sum(), 16], ["SIM1", 1, 2]]
        assert project.query("molecule_sets", molecule=hub)["name"].tolist() == ["Mine"]
        assert project.query("molecule_pathways", molecule=hub)["id"].tolist() == sorted(own_pathways)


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
