"""The real cohorts as studies, whole and with genes deleted."""

import csv
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from harness import data_folder, example
from xopen import xopen

from moda_graph import Study
from moda_graph.pipeline.study import as_study
from moda_loaders.settings import read_toml, validate

STUDIES = data_folder() / "studies"
BROAD = ("paper", "tcga-kich", "tcga-prad-10k", "kidney")
PAN_CANCER = ("BRCA", "COAD", "KIRC", "LIHC", "LUAD", "THCA")
# The model and its defaults were chosen on these alone.
DEVELOPMENT = ("paper", "tcga-kich", "prostate-kunderfranco", "prad", "LUAD", "BRCA")

_COHORTS_OF = {
    "kidney cancer": ("kidney", "KIRC", "tcga-kich", "GSE781", "GSE6344", "kidney-golkaram"),
    "prostate cancer": ("prad", "prostate-kunderfranco", "prostate-priolo", "prostate-sreekumar"),
    "Alzheimer's": ("GSE5281_HIP", "GSE1297", "mogonet-rosmap"),
    "thyroid cancer": ("THCA", "GSE3467", "thyroid-ganly"),
    "breast cancer": ("BRCA", "mixomics-breast", "breast-terunuma", "breast-tang"),
    "COVID-19": ("covid-su", "covid-su-standardised", "covid-shen"),
    "Parkinson's": ("GSE20164",),
    "lupus": ("GSE30153",),
    "glioma": ("glioblastoma-cptac",),
    "bladder cancer": ("bladder-reznik",),
    "colorectal cancer": ("COAD", "GSE4183", "colon-satoh"),
    "lung cancer": ("LUAD", "GSE50627", "GSE6044"),
    "liver cancer": ("LIHC",),
    "endometrial cancer": ("GSE63678", "GSE36389"),
    "ovarian cancer": ("ovary-reznik",),
    "pancreatic cancer": ("pancreas-reznik",),
    "dilated cardiomyopathy": ("GSE1145", "GSE3585"),
    "Huntington's": ("GSE8762",),
    "inflammatory bowel disease": ("ibd-prism", "ibd-netherlands"),
    "type 2 diabetes": ("diabetes-qmdiab",),
}
DISEASE_OF = {name: disease for disease, names in _COHORTS_OF.items() for name in names}
# Communities, processes and hubs are developed on these alone. Every other disease is held out.
DEVELOPMENT_DISEASES = (
    "kidney cancer",
    "prostate cancer",
    "Alzheimer's",
    "thyroid cancer",
    "breast cancer",
    "COVID-19",
    "Parkinson's",
    "lupus",
    "glioma",
    "bladder cancer",
)
_SHARING_PATIENTS = ({"covid-su", "covid-su-standardised"}, {"BRCA", "mixomics-breast"})


def rosmap(part="tr"):
    """Its files have no headers, so they are put together here."""
    folder = STUDIES / "mogonet-rosmap"
    labels = pd.read_csv(folder / f"labels_{part}.csv", header=None)[0].map({0: "control", 1: "alzheimers"})
    names = [f"{part}{row}" for row in labels.index]
    omics = {}
    for omic, number in (("mrna", 1), ("mirna", 3)):
        features = pd.read_csv(folder / f"{number}_featname.csv", header=None)[0]
        values = pd.read_csv(folder / f"{number}_{part}.csv.gz", header=None).to_numpy().T
        omics[omic] = {"file": pd.DataFrame(values, features.rename("feature"), names), "scale": "standardised"}
    samples = {"file": pd.DataFrame({"sample": names, "group": labels}), "contrasts": [["alzheimers", "control"]]}
    name = "mogonet-rosmap" if part == "tr" else "rosmap-test"
    return Study(name=name, samples=samples, omics=omics, importance={"effect_size": 0.4})


def studies():
    yield from (Study.from_file(example(name)) for name in ("paper", "prad", "kidney"))
    for matrix in sorted(STUDIES.glob("tcga-pancancer/*_mrna.tsv.gz")):
        name = matrix.name.partition("_")[0]
        samples = {
            "file": matrix.with_name(f"{name}_samples.tsv"),
            "pair": "patient",
            "contrasts": [["tumour", "normal"]],
        }
        yield Study(name=name, samples=samples, omics={"mrna": {"file": matrix, "scale": "log2"}})
    for path in sorted((Path(__file__).parents[1] / "tests/real_studies").glob("*.toml")):
        if '"studies/' in path.read_text():
            yield validate(Study, {"name": path.stem} | read_toml(path), data_folder() / "study.toml")
    yield rosmap()


def named(*names):
    """These studies, in this order."""
    known = {study.name: study for study in studies()}
    return [known[name] for name in names]


def _geo():
    for row in pd.read_csv(STUDIES / "geo/index.tsv", sep="\t").itertuples():
        samples = {"file": STUDIES / f"geo/{row.dataset}.samples.tsv", "contrasts": [["case", "control"]]}
        mrna = {"file": STUDIES / f"geo/{row.dataset}.expr.tsv.gz", "scale": "log2"}
        pairs = {"pair": "pair"} if row.design == "Paired" else {}
        yield Study(name=row.dataset, samples=samples | pairs, omics={"mrna": mrna})


def _metabolome(name, scale, contrasts=(("tumour", "normal"),), settled=None, **design):
    folder = STUDIES / "metabolomes" / name
    ids = {"id_table": folder / "ids.tsv"} if (folder / "ids.tsv").exists() else {}
    samples = {"file": folder / "samples.tsv", "contrasts": contrasts, **design}
    metabolites = {"file": folder / "metabolites.tsv.gz", "scale": scale, "map": settled or {}, **ids}
    return Study(name=name, samples=samples, omics={"metabolite": metabolites})


def _reznik(name, prefix, contrasts=(("Tumor", "Normal"),), **design):
    """One of the cohorts that Reznik et al. harmonised, whose groups are in the matrix."""
    (matrix,) = STUDIES.glob(f"{prefix}_metdata.csv*")
    metabolites = {"file": matrix, "id_table": STUDIES / f"{prefix}_FinalMetIDs.csv", "scale": "linear"}
    return Study(name=name, samples={"contrasts": contrasts, **design}, omics={"metabolite": metabolites})


def _metabolomes():
    # This table gives both stereoisomers of many metabolites, the usual one first.
    isomers = pd.read_csv(STUDIES / "metabolomes/colon-satoh/ids.tsv", sep="\t", index_col=0).dropna(subset="KEGG.2")
    yield _metabolome("colon-satoh", "linear", settled=isomers["KEGG"].to_dict(), pair="patient")
    yield _metabolome("glioblastoma-cptac", "log2")
    yield _metabolome("thyroid-ganly", "log2", pair="patient")
    yield _metabolome("kidney-golkaram", "log2")
    severity = [["covid_severe", "healthy"], ["covid_non_severe", "healthy"], ["covid_severe", "covid_non_severe"]]
    yield _metabolome("covid-shen", "linear", severity)
    for name in ("ibd-prism", "ibd-netherlands"):
        yield _metabolome(name, "linear", [["CD", "Control"], ["UC", "Control"]])
    yield _metabolome("diabetes-qmdiab", "standardised", [["T2D", "control"]], covariates=["AGE", "SEX", "BMI"])
    yield _reznik("breast-terunuma", "breast-terunuma/BRCA")
    stages = [["Tumor", "Normal"], ["Metastatic", "Normal"], ["Metastatic", "Tumor"]]
    groups = {"Normal": "N*", "Tumor": "T*", "Metastatic": "M*"}
    yield _reznik("prostate-sreekumar", "prostate-sreekumar/PRAD", stages, groups=groups)
    yield _reznik("breast-tang", "metabolomes/reznik/BRCATang")
    yield _reznik("ovary-reznik", "metabolomes/reznik/OV", [["Tumor", "Normal"], ["Metastasis", "Normal"]])
    yield _reznik("pancreas-reznik", "metabolomes/reznik/PAAD", pair_pattern=r"^\d+-\d+")
    # Most tissues were measured twice, and only the EU series has every patient.
    repeats = [f"P{patient}N.MCG" for patient in range(1, 12)]
    repeats += [f"P{patient}T.MCG" for patient in range(1, 17) if patient != 14]
    left_out = [*repeats, "P14N.EU"]  # named as normal tissue, but labelled as a tumour
    yield _reznik("bladder-reznik", "metabolomes/reznik/BLCA", pair_pattern=r"^P\d+", exclude=left_out)


def grouped_cohorts():
    """Every real human cohort with groups, once, by disease. A study's first contrast is its main one."""
    known = {study.name: study for study in (*studies(), *_geo(), *_metabolomes())}
    return [known[name] for name in DISEASE_OF]


def half_of(name):
    return "development" if DISEASE_OF[name] in DEVELOPMENT_DISEASES else "held-out"


def independent_pairs(cohorts):
    """The names of each two of these cohorts that have a disease and an omic in common, and no patient."""
    return [
        (first.name, second.name)
        for first, second in combinations(cohorts, 2)
        if DISEASE_OF[first.name] == DISEASE_OF[second.name]
        and first.omics.keys() & second.omics.keys()
        and {first.name, second.name} not in _SHARING_PATIENTS
    ]


def shuffled(study, seed):
    """The study with each patient's labels swapped at random."""
    samples, rng = pd.read_csv(study.samples.file, sep="\t"), np.random.default_rng(seed)
    group = study.samples.group or "group"
    samples[group] = samples.groupby("patient")[group].transform(lambda labels: rng.permutation(labels.to_numpy()))
    return study.model_copy(update={"samples": study.samples.model_copy(update={"file": samples})})


def without_features(study, omic, features, folder):
    """The study with these features deleted from one omic's files, whether they are rows or columns there."""

    def thinned(path):
        separator = "," if ".csv" in path.suffixes else "\t"
        with xopen(path) as file:
            header, *rows = csv.reader(file, delimiter=separator)
        kept = [place for place, heading in enumerate(header) if heading.strip() not in features]
        rows = [row for row in rows if features.isdisjoint(cell.strip() for cell in row[:2])]
        with (copy := Path(folder, path.name.removesuffix(".gz"))).open("w") as file:
            lines = ([row[place] for place in kept] if len(kept) < len(header) else row for row in (header, *rows))
            csv.writer(file, delimiter=separator).writerows(lines)
        return copy

    own = study.omics[omic]
    files = {key: thinned(path) for key, path in own.file.items()}
    settled = {feature: molecule for feature, molecule in own.map.items() if feature not in features}
    return as_study(study, omics=study.omics | {omic: dict(own) | {"file": files, "map": settled}})
