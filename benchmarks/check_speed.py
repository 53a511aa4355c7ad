"""How long `moda check` takes on 20,000 genes, by the number of samples and the way round that the table is.

    python benchmarks/check_speed.py WORKSPACE [SAMPLES ...]

The workspace gets the full graph unless it has one. Each time is the whole command's, at best of three.
"""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import polars as pl
import psutil
from harness import MODA, build_full_graph, scratch

from moda_graph import Project

GENES = 20_000
_STUDY = """name = "speed"
[samples]
file = "samples.csv"
contrasts = [["disease", "control"]]
[omics.mrna]
file = "counts.tsv"
scale = "counts"
"""


def write_study(folder: Path, genes: list[str], samples: int, *, samples_in_rows: bool) -> Path:
    rng, names = np.random.default_rng(0), [f"S{number}" for number in range(samples)]
    means = rng.lognormal(5, 2, (len(genes), 1))
    counts = rng.poisson(means * rng.gamma(10, 0.1, (len(genes), samples)))
    if samples_in_rows:
        table = pl.DataFrame(counts.T, genes, orient="row").insert_column(0, pl.Series("sample", names))
    else:
        table = pl.DataFrame(counts, names, orient="row").insert_column(0, pl.Series("gene", genes))
    table.write_csv(folder / "counts.tsv", separator="\t")
    groups = np.where(np.arange(samples) % 2, "disease", "control")
    pl.DataFrame({"sample": names, "group": groups}).write_csv(folder / "samples.csv")
    (folder / "study.toml").write_text(_STUDY)
    return folder / "study.toml"


def seconds_to_check(workspace: Path, study: Path) -> tuple[float, float]:
    """On the clock, and of the processor."""
    start, before = time.perf_counter(), psutil.Process().cpu_times()
    subprocess.run([*MODA, "-w", str(workspace), "check", str(study)], check=True, capture_output=True)
    after = psutil.Process().cpu_times()
    used = after.children_user + after.children_system - before.children_user - before.children_system
    return time.perf_counter() - start, used


def main(workspace: Path, sizes: list[int]) -> None:
    build_full_graph(workspace)
    with Project(workspace, neo4j="") as project:
        symbols = project.query("MATCH (m:Molecule) WHERE m.id STARTS WITH 'hgnc:' RETURN m.symbol AS symbol")
    genes = sorted(np.random.default_rng(0).choice(sorted(set(symbols["symbol"])), GENES, replace=False).tolist())
    print("samples\tsamples in\tseconds\tprocessor seconds")
    for samples in sizes:
        for side in ("columns", "rows"):
            with scratch() as folder:
                study = write_study(Path(folder), genes, samples, samples_in_rows=side == "rows")
                clock, used = min(seconds_to_check(workspace, study) for _ in range(3))
            print(f"{samples}\t{side}\t{clock:.1f}\t{used:.1f}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), [int(each) for each in sys.argv[2:]] or [55, 550, 5500])
