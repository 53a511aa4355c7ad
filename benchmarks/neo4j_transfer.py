"""The real graph into Neo4j and back, beside the usual way on the same driver. Each side gets a new server,
loads the graph, and once that is deleted loads it again: the first time, Java is still compiling the server."""

from contextlib import closing
from pathlib import Path

import neo4j
from harness import neo4j_server, real_project, report, scratch, timed

import moda_cypher
from moda_graph import Project
from moda_graph.pipeline.snapshot import read_relationships
from moda_loaders.schema import IN_PATHWAY, LABELS_OF_KIND, RELATIONS

BATCH = 10_000
ROWS = f"""MATCH (a:Molecule)-[r:{"|".join(RELATIONS)}]->(b:Molecule)
RETURN a.id AS source, b.id AS target, type(r) AS type, r.sources AS sources, r.sign AS sign"""
SIZES = "RETURN COUNT { (:Molecule|Pathway) }, COUNT { ()-->() }"


def plain_load(driver, graph):
    def send(cypher, table):
        for batch in table.iter_slices(BATCH):
            driver.execute_query(f"UNWIND $rows AS row {cypher}", rows=batch.to_dicts())

    for statement in moda_cypher.statements("neo4j/schema"):
        driver.execute_query(statement)
    send("MERGE (p:Pathway {id: row.id}) SET p += row", graph.pathways)
    for (kind,), rows in graph.molecules.group_by("kind"):
        send(f"MERGE (m:Molecule {{id: row.id}}) SET m += row, m:{':'.join(LABELS_OF_KIND[kind])}", rows)
    for (relation,), rows in graph.relationships.group_by("type"):
        end = "Pathway" if relation == IN_PATHWAY else "Molecule"
        send(
            f"MATCH (a:Molecule {{id: row.source}}), (b:{end} {{id: row.target}}) MERGE (a)-[r:{relation}]->(b) "
            "SET r.sources = row.sources, r.confidence = row.confidence, r.sign = row.sign, r.pubmed = row.pubmed",
            rows.drop("type"),
        )


def twice(driver, load, *arguments):
    first = timed(load, *arguments)[1]
    with driver.session() as session:
        for pattern in ("()-[each]->()", "(each)"):
            session.run(f"MATCH {pattern} CALL (each) {{ DELETE each }} IN TRANSACTIONS OF 50000 ROWS").consume()
    return first, timed(load, *arguments)[1]


def plain_read(driver):
    with driver.session() as session:
        return session.run(ROWS).values()


def connect(project, uri):
    return neo4j.GraphDatabase.driver(uri, auth=("neo4j", project.server.password_for(uri)))


def main(folder):
    with real_project(folder / "moda") as project:
        graph = project.store.workspace.load_graph()
    with neo4j_server(folder / "plain") as uri, connect(Project(folder / "plain"), uri) as driver:
        their_loads = twice(driver, plain_load, driver, graph)
        sizes = driver.execute_query(SIZES).records
    with (
        neo4j_server(folder / "moda") as uri,
        closing(Project(folder / "moda", neo4j=uri).store) as store,
        connect(project, uri) as driver,
    ):
        our_loads = twice(driver, store.graph.load, graph)
        assert driver.execute_query(SIZES).records == sizes
        # In turns, and the second of each counts, so that neither side pays for warming the server.
        for _ in range(2):
            (ours, our_read), (theirs, their_read) = timed(read_relationships, store), timed(plain_read, driver)
        assert set(ours.select("source", "target", "type").rows()) == {tuple(row[:3]) for row in theirs}
        _, reload = timed(store.graph.load, graph)
    times = dict(zip(("load, new server", "load"), zip(our_loads, their_loads, strict=True), strict=True))
    times["read"] = our_read, their_read
    report({"job": job, "moda_s": a, "plain_s": b, "ratio": b / a} for job, (a, b) in times.items())
    print(f"Loading over an earlier graph: {reload:.0f} s")


if __name__ == "__main__":
    with scratch() as scratch_folder:
        main(Path(scratch_folder))
