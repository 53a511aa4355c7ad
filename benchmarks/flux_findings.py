"""What predicted flux finds: whole runs, and the paper's nine genes."""

import sys
from pathlib import Path

import pandas as pd
from cohorts import named
from harness import data_folder, real_project, report, scratch

from moda_graph.pipeline.study import as_study

RECON3D = data_folder() / "models/recon3d/Recon3D.xml.gz"
NINE = {"SETDB2", "BBOX1", "DOT1L", "KMT5C", "SETD1A", "KMT2B", "SETDB1", "ALDH9A1", "SETD1B"}
METHYLATIONS = ("HMR_6975", "HMR_6976", "HMR_6977")


def nine_genes(project, label, **options):
    shared = project.knockout("C00318", "C02990", model=RECON3D, least_loss=0.001, **options).shared
    for group, hits in shared.groupby("group"):
        for least in (0.01, 0.001):
            genes = set(hits.query("loss >= @least")["symbol"])
            yield {
                "caps": label,
                "group": group,
                "least_loss": least,
                "shared": len(genes),
                "of_the_nine": " ".join(sorted(genes & NINE)),
            }


def main(folder):
    project, (kich, prad) = real_project(folder), named("tcga-kich", "prad")
    for study in (prad, kich):
        run = project.run(as_study(study, flux={"model": RECON3D}), replace=True)
        print(run, f"\nSeeds by kind: {run.scores.query('seed')['kind'].value_counts().to_dict()}\n", flush=True)
    pd.DataFrame({"reaction": METHYLATIONS, "weight": 0.01}).to_csv(slow := Path(folder, "weights.csv"), index=False)
    report(
        [
            *nine_genes(project, "uniform", uniform=True),
            *nine_genes(project, "prad", run="prad"),
            *nine_genes(project, "KICH"),
            *nine_genes(project, "KICH, methylation x 0.01", kcat=slow),
        ]
    )
    report(project.knockout(gene="BBOX1", model=RECON3D).pathways.groupby("group").head(3))


if __name__ == "__main__":
    with scratch() as scratch_folder:
        main(sys.argv[1] if sys.argv[1:] else scratch_folder)
