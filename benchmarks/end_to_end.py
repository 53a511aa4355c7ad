"""The commands on the real graph and three real studies, on both stores, which must give identical files."""

import filecmp
import json
import sys
from pathlib import Path

from harness import MODA, example, measure, report, scratch, timed

from moda_graph import Project

STUDIES = ("paper", "prad", "luad")
HUBS = "MATCH (m:Molecule) WHERE m.is_hub RETURN m.symbol AS symbol, m.score AS score ORDER BY score DESC, symbol"


def time_commands(workspace, uri, graph):
    commands = {"build": ["build", example(graph)]} | {f"run {name}": ["run", example(name)] for name in STUDIES}
    for label, arguments in (commands | {"hubs": ["hubs"], "query": ["query", HUBS], "--help": ["--help"]}).items():
        seconds, peak = measure(*MODA, "-w", workspace, "--neo4j", uri, *arguments)
        yield {"store": workspace.name, "command": label, "seconds": seconds, "peak_gb": peak}


def main(graph="graph"):
    with scratch() as folder:
        embedded, remote = Path(folder, "embedded"), Path(folder, "neo4j")
        rows = list(time_commands(embedded, "", graph))
        server = Project(remote).server
        try:
            uri = server.start().uri
            rows += time_commands(remote, uri, graph)
            password = server.password_for(uri)
            with Project(Path(folder, "colleague"), neo4j=uri, password=password) as colleague:
                print(f"A run read into an empty workspace: {timed(lambda: colleague.get_run().hubs)[1]:.2f} s")
            with Project(embedded, neo4j="") as first, Project(remote, neo4j=uri) as second:
                assert first.query(HUBS).equals(second.query(HUBS))
                print(f"{sum(first.manifest()['relationships'].values()):,} relationships")
        finally:
            server.stop()
        report(rows)
        results = []
        for name in STUDIES:
            record = json.loads((embedded / "runs" / name / "run.json").read_text())
            same, _, _ = filecmp.cmpfiles(
                embedded / "runs" / name, remote / "runs" / name, record["files"], shallow=False
            )
            counts = {key: record["results"][key] for key in ("communities", "disease_related", "hubs", "hidden_hubs")}
            results.append({"study": name, **record["network"], **counts, "identical": same == record["files"]})
        report(results)


if __name__ == "__main__":
    main(*sys.argv[1:])
