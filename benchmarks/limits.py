"""Inputs far beyond real use, each under a cap on memory and time. Every one must end in a result or in one message."""

import gzip
import resource
import shutil
import subprocess
import sys
import zipfile
from itertools import combinations
from pathlib import Path

import xlsxwriter
from harness import MODA, example, real_project, report, scratch, timed

from moda_graph.demo.simulation import simulate

BYTES, SECONDS = 8 << 30, 600
DEPTH = 200_000
HMDB = '<hmdb xmlns="http://www.hmdb.ca"><metabolite>'
SBML = '<sbml xmlns="http://www.sbml.org/sbml/level3/version1/core" level="3" version="1"><model><annotation>'
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))


def attempt(title, workspace, *arguments):
    outcome, seconds = timed(
        subprocess.run,
        [*MODA, "-w", workspace, *arguments],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (BYTES, BYTES)),
        timeout=SECONDS,
        capture_output=True,
        text=True,
    )
    is_clear = outcome.returncode == 0 or (outcome.stderr.startswith("Error: ") and outcome.stderr.count("\n") == 1)
    print(f"{title}: {outcome.stderr[-400:]}", flush=True)
    return {"input": title, "seconds": seconds, "status": outcome.returncode, "clear": is_clear}


def write_hostile_files(folder):
    rows = b"SIM1\tSIM2\n" * 1_000_000
    # Ten gigabytes each; a gzip file may repeat its member.
    (folder / "bomb.tsv.gz").write_bytes(gzip.compress(rows) * 1000)
    (folder / "line.gz").write_bytes(
        gzip.compress(b"ENSG00000000001\tENSG00000000002\n") + gzip.compress(b"A" * 10**7) * 1000
    )
    with zipfile.ZipFile(folder / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive, archive.open("a.xml", "w") as file:
        for _ in range(100):
            file.write(rows)
    shutil.copy(folder / "bomb.zip", folder / "bomb.xlsx")
    with xlsxwriter.Workbook(folder / "corner.xlsx") as book:
        (sheet := book.add_worksheet()).write("A1", "gene")
        sheet.write("XFD1048576", 1)
    nested = "<a>" * DEPTH + "</a>" * DEPTH
    (folder / "deep.xml").write_text(f"{HMDB}{nested}</metabolite></hmdb>")
    (folder / "laughs.xml").write_text(
        f'<!DOCTYPE hmdb [<!ENTITY e0 "ha">{LAUGHS}]>{HMDB}<name a="&e10;"/></metabolite></hmdb>'
    )
    (folder / "deep.sbml").write_text(
        f'<?xml version="1.0" encoding="UTF-8"?>{SBML}{nested}</annotation></model></sbml>'
    )
    lists = "[" * DEPTH + "]" * DEPTH
    (folder / "deep.json").write_text(f'{{"release": "1", "data": {{"1.1.1.1": {{"protein": {lists}}}}}}}')
    (folder / "kegg.json").write_text('{"name":"br08901","children":' + lists + "}")
    (folder / "deep.toml").write_text(f"name = {lists}")


def hostile_files(folder):
    simulate(folder)
    write_hostile_files(folder)
    for source, file in [
        *(("huri", "line.gz"), ("hmdb", "bomb.zip"), ("hmdb", "deep.xml"), ("hmdb", "laughs.xml")),
        *(("brenda", "deep.json"), ("kegg", "kegg.json")),
    ]:
        (folder / "hostile.toml").write_text(f'[sources]\nhgnc = "genes.tsv"\n{source} = "{file}"\n')
        yield attempt(f"{file} as {source}", folder / "w", "build", folder / "hostile.toml")
    for file in ("bomb.tsv.gz", "bomb.xlsx", "corner.xlsx"):
        yield attempt(file, folder / "w", "init", folder / file, "-o", folder / "new.toml")
    yield attempt("deep.toml", folder / "w", "check", folder / "deep.toml")
    yield attempt("deep.sbml", folder / "w", "knockout", "x", "--uniform", "--model", folder / "deep.sbml")


def dense_networks(folder):
    simulation, uncapped = simulate(folder), "\n[network]\nhops = 10\nmax_degree = 1000000\n"
    simulation.study_file.write_text(simulation.study_file.read_text() + uncapped)
    pairs = (f"SIM{a}\tSIM{b}\tgene\tgene\tinteracts_with\n" for a, b in combinations(range(1, 901), 2))
    (folder / "edges.tsv").write_text("source\ttarget\tsource_type\ttarget_type\trelation\n" + "".join(pairs))
    subprocess.run([*MODA, "-w", folder / "w", "build", simulation.graph_file], check=True, capture_output=True)
    yield attempt("a clique of 900", folder / "w", "run", simulation.study_file)
    real_project(folder / "real").close()
    text = example("paper").read_text().replace('"../', f'"{example("paper").parents[1].as_posix()}/')
    (folder / "far.toml").write_text(text + uncapped)
    yield attempt("ten hops, no degree cap", folder / "real", "run", folder / "far.toml")


if __name__ == "__main__":
    with scratch() as root:
        parts = [each for each in (hostile_files, dense_networks) if each.__name__ in sys.argv[1:] or not sys.argv[1:]]
        report(rows := [row for part in parts for row in part(Path(root, part.__name__))])
    sys.exit(not all(row["clear"] for row in rows))
