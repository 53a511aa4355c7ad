"""Quality control on the real cohorts: what it does to them as they are, and how many planted faults it finds."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from cohorts import STUDIES, studies
from harness import report, timed

from moda_graph import Study
from moda_graph.pipeline.quality import control_quality
from moda_loaders.omics.matrix import read_omics
from moda_loaders.settings import read_toml, validate

# Each cohort's scale, case and reference.
METABOLOMES = {
    "colon-satoh": ("linear", "tumour", "normal"),
    "covid-shen": ("linear", "covid_severe", "healthy"),
    "diabetes-qmdiab": ("standardised", "T2D", "control"),
    "glioblastoma-cptac": ("log2", "tumour", "normal"),
    "ibd-netherlands": ("linear", "CD", "Control"),
    "ibd-prism": ("linear", "CD", "Control"),
    "kidney-golkaram": ("log2", "tumour", "normal"),
    "thyroid-ganly": ("log2", "tumour", "normal"),
}


def all_studies():
    def study(name, omic, matrix, scale, contrast, **samples):
        omics = {omic: {"file": STUDIES / matrix, "scale": scale}}
        return Study(name=name, samples=samples | {"contrasts": [contrast]}, omics=omics)

    yield from (each for each in studies() if each.samples)
    for name in pd.read_csv(STUDIES / "geo/index.tsv", sep="\t")["dataset"]:
        samples = STUDIES / f"geo/{name}.samples.tsv"
        yield study(name, "mrna", f"geo/{name}.expr.tsv.gz", "log2", ("case", "control"), file=samples)
    for name, (scale, *contrast) in METABOLOMES.items():
        samples = STUDIES / f"metabolomes/{name}/samples.tsv"
        yield study(name, "metabolite", f"metabolomes/{name}/metabolites.tsv.gz", scale, contrast, file=samples)
    for name in ("BLCA_metdata.csv", "OV_metdata.csv", "BRCATang_metdata.csv", "PAAD_metdata.csv.gz"):
        yield study(name.partition("_")[0], "metabolite", f"metabolomes/reznik/{name}", "linear", ("Tumor", "Normal"))
    samples = {"file": STUDIES / "metabolomes/breast-lipids/brca_clin.csv", "group": "SampleType"}
    yield study(
        "lipids", "metabolite", "metabolomes/breast-lipids/brca_matrix.csv", "log2", ("Cancer", "Benign"), **samples
    )
    samples = {"file": STUDIES / "mouse-influenza/GSE96870_coldata_cerebellum.csv", "group": "infection"}
    counts = "mouse-influenza/GSE96870_counts_cerebellum.csv.gz"
    yield study("influenza", "mrna", counts, "counts", ("InfluenzaA", "NonInfected"), **samples)
    for path in sorted((Path(__file__).parents[1] / "tests/real_studies").glob("*.toml")):
        if '"exports/' in path.read_text() and "[samples]" in path.read_text():
            yield validate(Study, {"name": path.stem} | read_toml(path), STUDIES.parent / "study.toml")


def faults(matrix, scale, contrast, rng):
    """Each fault that can be planted on this scale: its name, the matrix, and whether a report has found it."""
    values, is_case = matrix.values, (matrix.samples["group"] == contrast[0]).to_numpy()
    row = rng.choice(np.flatnonzero(is_case))
    sample = matrix.samples["id"].iloc[row]

    def with_sample(own):
        return replace(matrix, values=np.vstack([values[:row], own, values[row + 1 :]]))

    def is_left_out(found):
        return sample in found.left_out

    yield "a sample's values shuffled", with_sample(rng.permutation(values[row])), is_left_out
    lost = np.where(rng.random(values.shape[1]) < 0.8, np.nan, values[row])
    yield "a sample with 20% of its values", with_sample(lost), is_left_out
    groups = matrix.samples["group"].mask(matrix.samples["id"] == sample, contrast[1])
    relabelled = replace(matrix, samples=matrix.samples.assign(group=groups))
    yield "a wrong label", relabelled, lambda found: sample in found.like_other_group
    if scale == "counts":
        thinned = rng.binomial(np.nan_to_num(values[row]).astype(int), 0.02)
        yield "a library with 2% of its reads", with_sample(thinned), is_left_out
    if scale == "log2":
        for size in (0.5, 1):
            shifted = replace(matrix, values=values + size * is_case[:, None])
            yield f"cases higher by {size}", shifted, lambda found: found.levelled
        uneven = replace(matrix, values=values + rng.normal(0, 1, (len(values), 1)))
        yield "offsets with a deviation of 1", uneven, lambda found: found.levelled
    if scale == "log2" and np.mean(values == 0) < 0.01:
        zeroed = replace(matrix, values=np.where(rng.random(values.shape) < 0.1, 0, values))
        yield "10% of values as zeros", zeroed, lambda found: found.zeros_as_missing > 0


def three_a_group(matrix, contrast, rng):
    rows = np.concatenate([rng.choice(np.flatnonzero(matrix.samples["group"] == each), 3, False) for each in contrast])
    return replace(matrix, samples=matrix.samples.iloc[rows], values=matrix.values[rows])


def actions(quality):
    record = dict(quality.record())
    return record | {"left_out": len(quality.left_out), "zeros_as_missing": record["zeros_as_missing"] > 0}


def true_zeros(name, omic, matrix, samples, rng):
    """What is done to log2(x + 1) of counts, whose zeros are real: with all genes, and with the well-expressed."""
    logged = omic.model_copy(update={"scale": "log2"})
    for genes, least in (("all", 0), ("mean of 10 or more", 10)):
        whole = replace(matrix, values=np.log2(matrix.values[:, np.mean(matrix.values, axis=0) >= least] + 1))
        for each in (whole, *(three_a_group(whole, samples.contrasts[0], rng) for _ in range(5))):
            yield {"genes": genes, "tables": 1} | actions(control_quality(name, logged, each, samples)[1])


def main():
    rng, untouched, planted, logged = np.random.default_rng(0), [], [], []
    # The thresholds were chosen on every second cohort, in order of name.
    for number, study in enumerate(sorted(all_studies(), key=lambda each: each.name.lower())):
        half = "held out" if number % 2 else "tuning"
        for name, matrix in read_omics(study.samples, study.omics)[1].items():
            omic, contrast = study.omics[name], study.samples.contrasts[0]
            draws = [three_a_group(matrix, contrast, rng) for _ in range(5)]
            for size, each in [("whole", matrix), *(("3 and 3", draw) for draw in draws)]:
                (_, quality), seconds = timed(control_quality, name, omic, each, study.samples)
                facts = {"half": half, "size": size, "omics": 1, "samples": len(each.values), "seconds": seconds}
                untouched.append(facts | actions(quality))
                if size == "whole":
                    print("".join(f"{half}, {study.name}, {found.text}\n" for found in quality.findings), end="")
            if name in ("mrna", "mirna") and omic.scale in ("counts", "linear") and np.nanmin(matrix.values) == 0:
                logged += true_zeros(name, omic, matrix, study.samples, rng)
            for fault, faulty, is_found in faults(matrix, omic.scale, contrast, rng):
                found = is_found(control_quality(name, omic, faulty, study.samples)[1])
                kind = "RNA" if name in ("mrna", "mirna") else "other"
                planted.append({"fault": fault, "omic": kind, "half": half, "found": int(found), "of": 1})
    report(pd.DataFrame(untouched).drop(columns="kept").groupby(["size", "half"], as_index=False).sum())
    report(pd.DataFrame(logged).drop(columns="kept").groupby("genes", as_index=False).sum())
    report(pd.DataFrame(planted).groupby(["half", "fault", "omic"], as_index=False).sum())


if __name__ == "__main__":
    main()
