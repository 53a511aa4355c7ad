"""What a lab runs without MODA: PyDESeq2, then GSEApy and decoupler on its statistics. See beside_peers.py.

The arguments are the tumours' counts, the normals' counts, a GMT file and a table of regulons.
It prints each step's seconds.
"""

import json
import sys
import time

import decoupler
import gseapy
import pandas as pd
from pydeseq2.dds import DeseqDataSet
from pydeseq2.ds import DeseqStats

CORES = 2


def read_counts(path):
    table = pd.read_csv(path, sep="\t").dropna(subset="Hugo_Symbol").drop_duplicates("Hugo_Symbol")
    return table.set_index("Hugo_Symbol").drop(columns="Entrez_Gene_Id").T.round().astype(int)


def wald_statistics(tumours, normals):
    counts = pd.concat({"tumour": read_counts(tumours), "normal": read_counts(normals)}, names=["group", "sample"])
    groups = counts.index.to_frame().set_index("sample")
    counts = counts.droplevel("group").loc[:, lambda table: table.sum() >= 10]
    model = DeseqDataSet(counts=counts, metadata=groups, design="~group", n_cpus=CORES, quiet=True)
    model.deseq2()
    tests = DeseqStats(model, contrast=["group", "tumour", "normal"], n_cpus=CORES, quiet=True)
    tests.summary()
    return tests.results_df["stat"].dropna().sort_values(ascending=False)


def main(tumours, normals, sets, regulons):
    moments = [time.perf_counter()]
    statistics = wald_statistics(tumours, normals)
    moments.append(time.perf_counter())
    enriched = gseapy.prerank(statistics, sets, threads=CORES, outdir=None).res2d
    moments.append(time.perf_counter())
    activities, _ = decoupler.mt.ulm(statistics.to_frame().T, pd.read_csv(regulons))
    moments.append(time.perf_counter())
    assert len(enriched) > 100 and activities.size > 100
    seconds = pd.Series(moments).diff().dropna()
    print(json.dumps(dict(zip(("PyDESeq2", "GSEApy", "decoupler"), seconds, strict=True))))


if __name__ == "__main__":
    main(*sys.argv[1:])
