"""Small atlases for tests: genes that vary together, and a graph.toml that reads them."""

import numpy as np
import pandas as pd
from source_files import CODING, tsv

GENES = [f"GENE{number}" for number in range(1, 81)]
IDS = {gene: f"hgnc:{number}" for number, gene in enumerate(GENES, 1)}


def cohort(seed, samples=24):
    """Genes x samples in log2. Every cohort has the same three programmes, of which the first is a strong disease."""
    shared, own = np.random.default_rng(0), np.random.default_rng([1, seed])
    activity = own.normal(size=(3, samples))
    activity[0] = 3 * (np.arange(samples) % 2)
    values = shared.normal(size=(len(GENES), 3)) @ activity / 2 + own.normal(0, 0.4, (len(GENES), samples))
    values += shared.uniform(6, 12, (len(GENES), 1))
    return pd.DataFrame(values.round(4), pd.Index(GENES, name="gene"), [f"s{seed}-{n}" for n in range(samples)])


def entry(name, path, scale="log2", extra="", omic="mrna"):
    return f'[atlas.{name}]\nomic = "{omic}"\nscale = "{scale}"\npath = {path!r}\n{extra}\n'


def atlas_file(folder, text="", **matrices):
    """A graph.toml of the genes and this `text`, with each of the `matrices` in NAME.csv."""
    header = ("hgnc_id", "symbol", "name", "locus_type", "status", "ensembl_gene_id")
    rows = ((f"HGNC:{n}", gene, gene, CODING, "Approved", f"ENSG{n:011}") for n, gene in enumerate(GENES, 1))
    (folder / "genes.txt").write_text(tsv(header, *rows))
    for name, matrix in matrices.items():
        matrix.to_csv(folder / f"{name}.csv")
    (folder / "graph.toml").write_text(f'[sources]\nhgnc = "genes.txt"\n{text}')
    return folder / "graph.toml"
