"""Every real cohort, from its study file alone."""

from pathlib import Path

import pandas as pd
from harness import data_folder, example, real_project, report, scratch, timed

from moda_graph import AnalysisError, InputError, Study
from moda_loaders.settings import read_toml, validate

STUDIES = data_folder() / "studies"


def rosmap():
    """Its files have no headers, so they are put together here."""
    folder = STUDIES / "mogonet-rosmap"
    labels = pd.read_csv(folder / "labels_tr.csv", header=None)[0].map({0: "control", 1: "alzheimers"})
    names = [f"s{row}" for row in labels.index]
    omics = {}
    for omic, number in (("mrna", 1), ("mirna", 3)):
        features = pd.read_csv(folder / f"{number}_featname.csv", header=None)[0]
        values = pd.read_csv(folder / f"{number}_tr.csv.gz", header=None).to_numpy().T
        omics[omic] = {"file": pd.DataFrame(values, features.rename("feature"), names), "scale": "standardised"}
    samples = {"file": pd.DataFrame({"sample": names, "group": labels}), "contrasts": [["alzheimers", "control"]]}
    return Study(name="mogonet-rosmap", samples=samples, omics=omics, importance={"effect_size": 0.4})


def studies():
    yield from (Study.from_file(example(name)) for name in ("prad", "kidney"))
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


def outcome(project, study):
    try:
        _, checking = timed(project.check, study)
        run, running = timed(project.run, study)
    except (AnalysisError, InputError) as error:
        return {"study": study.name, "stopped": str(error)[:80]}
    counts = {key: run.record["results"][key] for key in ("disease_related", "hubs", "hidden_hubs")}
    return {"study": study.name, "check_s": checking, "run_s": running, **counts}


if __name__ == "__main__":
    with scratch() as scratch_folder, real_project(scratch_folder) as opened:
        report(outcome(opened, each) for each in studies())
