"""The real cohorts as studies, whole and with genes deleted."""

import re
import zlib
from pathlib import Path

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


def without_a_fifth(study, folder):
    """The study with about a fifth of the rows deleted from its gene or feature files."""

    def thinned(path):
        with xopen(path) as file:
            header, *lines = file
        kept = [line for line in lines if zlib.crc32(re.split("[,\t]", line)[0].encode()) % 5]
        (copy := Path(folder, f"{study.name}-{path.name.removesuffix('.gz')}")).write_text("".join([header, *kept]))
        return copy

    if study.precomputed:
        return as_study(study, precomputed=dict(study.precomputed) | {"features": thinned(study.precomputed.features)})
    mrna = dict(study.omics["mrna"]) | {"file": {key: thinned(path) for key, path in study.omics["mrna"].file.items()}}
    return as_study(study, omics=study.omics | {"mrna": mrna})


def deleted(whole, thinned):
    """The scores of the hidden genes that only the whole study measured, with their true importance."""
    truth = whole.table("measured").set_index("id")["importance"].dropna().rename("truth")
    return thinned.table("scores").query("not measured and kind == 'protein'").join(truth, on="id", how="inner")
