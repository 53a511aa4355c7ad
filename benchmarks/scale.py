"""Simulated inputs of the real size and of ten times that: relationships, network, samples and stored runs."""

import os
import shutil
import sys
from pathlib import Path

from harness import MODA, measure, neo4j_server, report, scratch
from large_inputs import write_inputs

from moda_graph import Project

HUBS = "MATCH (m:Molecule) WHERE m.is_hub RETURN m.symbol AS symbol"
SCORES = "MATCH (r:Run)-[s:SCORED]->() RETURN r.name AS run, count(s) AS scored, max(s.score) AS best ORDER BY run"


def costs(folder, size):
    graph, study = write_inputs(folder, size)
    workspace = folder / "workspace"

    def cost(job, *arguments):
        seconds, peak = measure(*MODA, "-w", workspace, "--neo4j", "", *arguments)
        print(size, job, f"{seconds:.1f} s, {peak:.1f} GB", file=sys.stderr, flush=True)
        return {"job": job, "size": size, "seconds": seconds, "peak_gb": peak}

    yield cost("build", "build", graph)
    yield cost("run", "run", study)
    for number in range(5 * size - 2):
        shutil.copytree(workspace / "runs/large", workspace / f"runs/copy{number}", copy_function=os.link)
    yield cost("indexing every run anew", "query", HUBS)
    yield cost("publish one more", "publish", "--name", "last")
    yield from (cost(each[0], *each) for each in (["hubs"], ["runs"], ["query", HUBS], ["use", "large"]))
    yield cost("the first query after that", "query", HUBS)
    with Project(workspace, neo4j="") as project:
        run, scored = project.get_run(), project.query(SCORES)
        record = run.record
        assert len(scored) == 5 * size and set(scored["scored"]) == {len(run.scores)}
        print(
            size,
            project.manifest()["relationships"],
            record["network"],
            record["timings"],
            record["training"],
            flush=True,
        )
    with neo4j_server(workspace) as uri:
        yield cost("push the graph and a run", "neo4j", "push", "large")
        yield cost("extract on Neo4j", "--neo4j", uri, "extract")


if __name__ == "__main__":
    with scratch() as root:
        report(row for size in map(int, sys.argv[1:] or (1, 10)) for row in costs(Path(root, str(size)), size))
