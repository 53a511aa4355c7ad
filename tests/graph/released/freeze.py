"""Freezes what a release writes: a workspace, and the Neo4j database that it is pushed to.

Run it with that release installed, its tests/ on the path, and the format's version as the argument.
"""

import json
import lzma
import sys
import tarfile
import tempfile
from pathlib import Path

import neo4j
from writing import frames, toy_model

from moda_graph import Project
from moda_graph.demo import run_demo

PASSWORD = "a frozen release"
QUERIES = {
    "schema": "SHOW CONSTRAINTS YIELD createStatement RETURN createStatement AS statement",
    "nodes": "MATCH (n) RETURN elementId(n) AS key, labels(n) AS labels, properties(n) AS properties",
    "relationships": "MATCH (a)-[r]->(b) RETURN elementId(a) AS a, elementId(b) AS b, type(r) AS type, properties(r) AS properties",
}


def fill(project):
    """A run with each follow-up, a run of two contrasts that disagree, and a draft."""
    demo = run_demo(project)
    folder = demo.simulation.study_file.parent
    project.get_run().validate()
    project.get_run().assess_stability(resamples=1, seeds=0)
    project.knockout("simulated metabolite 1", **toy_model(demo, folder)[0])

    samples, _ = frames(demo)
    samples.loc[(samples["group"] == "disease") & (samples.index % 4 < 2), "group"] = "late"
    samples.to_csv(folder / "stages.tsv", sep="\t", index=False)
    study = demo.simulation.study_file.read_text().replace("samples.tsv", "stages.tsv")
    study = study.replace('[["disease", "healthy"]]', '[["disease", "healthy"], ["healthy", "late"]]')
    (folder / "stages.toml").write_text(study + "\n[model]\nensemble = 1\n")
    project.run(folder / "stages.toml", name="stages")
    project.score(demo.simulation.study_file, name="unfinished")
    project.use("demo")


def without_caches(member):
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    is_made_again = {".index", ".cache", "report.html"} & set(Path(member.name).parts)
    return None if is_made_again else member


with tempfile.TemporaryDirectory() as scratch, Project(Path(scratch, "workspace"), neo4j="") as local:
    fill(local)
    with tarfile.open(Path(__file__).with_name(f"workspace-{sys.argv[1]}.tar.xz"), "w:xz") as archive:
        archive.add(local.path, ".", filter=without_caches)
    uri = local.server.start(PASSWORD).uri
    try:
        with Project(local.path, neo4j=uri, password=PASSWORD) as remote:
            remote.push()
        with neo4j.GraphDatabase.driver(uri, auth=("neo4j", PASSWORD)) as driver:
            content = {name: list(map(dict, driver.execute_query(query).records)) for name, query in QUERIES.items()}
    finally:
        local.server.stop()
with lzma.open(Path(__file__).with_name(f"database-{sys.argv[1]}.json.xz"), "wt") as file:
    json.dump(content, file, default=lambda each: {"bytes": each.hex()})
