"""A simulated graph and study of any size. Size 1 is like the real ones: 700,000 relationships, 500 samples."""

from pathlib import Path

import numpy as np
import polars as pl

MEASURED = 20_000
_MODULE = 20
_STUDY = """name = "large"
[samples]
file = "samples.tsv"
pair = "patient"
contrasts = [["disease", "healthy"]]
[omics.mrna]
file = "mrna.tsv"
scale = "counts"
[seeds]
limit = {seeds}
"""


def write_inputs(folder: Path, size: float) -> tuple[Path, Path]:
    """The graph file and the study file. Modules are dense and change together; other links have heavy tails."""
    rng, count = np.random.default_rng(0), int(25_000 * size)
    folder.mkdir(parents=True, exist_ok=True)
    numbers = pl.Series(np.arange(count))
    symbols = "SIM" + numbers.cast(pl.String)
    genes = {"hgnc_id": "HGNC:" + (numbers + 1).cast(pl.String), "symbol": symbols, "name": "simulated gene"}
    pl.DataFrame(genes | {"locus_type": "gene with protein product"}).write_csv(folder / "genes.tsv", separator="\t")

    inside = rng.integers(count, size=4 * count)
    local = np.column_stack([inside, inside // _MODULE * _MODULE + rng.integers(_MODULE, size=len(inside))])
    weights = rng.lognormal(0, 1.6, count)
    ends = np.vstack([local, rng.choice(count, (26 * count, 2), p=weights / weights.sum())])
    for number, part in enumerate(np.array_split(ends[rng.permutation(len(ends))], 4)):
        edges = {"source": symbols.gather(part[:, 0]), "target": symbols.gather(part[:, 1])}
        kinds = {"source_type": "protein", "target_type": "protein", "relation": "interacts_with"}
        pl.DataFrame(edges | kinds).write_csv(folder / f"edges{number}.tsv", separator="\t")
    lists = "".join(f'edges{number} = "edges{number}.tsv"\n' for number in range(4))
    (folder / "graph.toml").write_text(f'[sources]\nhgnc = "genes.tsv"\n[edge_lists]\n{lists}')

    samples, measured = int(500 * size), rng.permutation(count)[: min(MEASURED, count * 4 // 5)]
    is_case, modules = np.arange(samples) % 2 == 1, np.unique(measured // _MODULE, return_inverse=True)[1]
    values = 8 + rng.standard_normal((len(measured), samples), np.float32)
    values += 0.6 * rng.standard_normal((modules.max() + 1, samples), np.float32)[modules]
    values[:, is_case] += rng.laplace(0, 0.4, modules.max() + 1).astype(np.float32)[modules, None]
    names = [f"S{number}" for number in range(samples)]
    matrix = pl.DataFrame(np.exp2(values).astype(np.int32), names).insert_column(
        0, symbols.gather(measured).alias("gene")
    )
    matrix.write_csv(folder / "mrna.tsv", separator="\t")
    patients = [f"P{number // 2}" for number in range(samples)]
    groups = np.where(is_case, "disease", "healthy")
    pl.DataFrame({"sample": names, "patient": patients, "group": groups}).write_csv(
        folder / "samples.tsv", separator="\t"
    )
    (folder / "study.toml").write_text(_STUDY.format(seeds=int(35 * size)))
    return folder / "graph.toml", folder / "study.toml"
