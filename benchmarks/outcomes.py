"""Traits, survival and lists on real cohorts: what they find, and how often they grade something that is not there.

    python outcomes.py WORKSPACE [findings] [shuffled] [lists] [speed]

`speed` needs `Rscript` with survival.
"""

import logging
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from harness import build_full_graph, data_folder, in_parallel, report, scratch, timed
from scoreboard_parts.false_findings import grades_anything, shares

from moda_graph import Project, Study
from moda_graph.pipeline import prepare
from moda_graph.pipeline.mapping import resolver_for
from moda_graph.pipeline.study import as_study
from moda_models.importance.cox import Cox

STUDIES = data_folder() / "studies"
RUNS = 60
LISTED = 200


def diabetes(trait):
    folder = STUDIES / "metabolomes/diabetes-qmdiab"
    omic = {"file": folder / "metabolites.tsv.gz", "id_table": folder / "ids.tsv", "scale": "standardised"}
    samples = {"file": folder / "samples.tsv", "trait": trait, "covariates": ["AGE", "SEX"]}
    return Study(name=f"qmdiab-{trait}", samples=samples, omics={"metabolite": omic})


def cancer(code, **outcome):
    folder = STUDIES / "tcga-pancancer"
    patients = {"patient_table": folder / "TCGA-CDR-SupplementalTableS1.xlsx", "within": "tumour"}
    survival = patients | {"survival": {"time": "OS.time", "event": "OS"}}
    samples = {"file": folder / f"{code}_samples.tsv", "pair": "patient"} | (outcome or survival)
    return Study(name=code, samples=samples, omics={"mrna": {"file": folder / f"{code}_mrna.tsv.gz", "scale": "log2"}})


COHORTS = [diabetes("BMI"), diabetes("HbA1c"), cancer("LUAD"), cancer("KIRC")]


def findings(project):
    for study in COHORTS:
        print(project.run(study, replace=True).summary(), end="\n\n")
    tumours = project.run(cancer("BRCA", contrasts=[["tumour", "normal"]]), replace=True)
    for code in ("LUAD", "KIRC", "LIHC"):
        validation = tumours.validate(cancer(code))
        report(validation.findings.head(5).drop(columns=["community", "contrast", "same_direction"]))
        print(*validation.notes, end="\n\n")


def _with_shuffled_outcomes(store, study):
    sheet, *rest = prepare._read(study, study.samples, resolver_for(store))
    (own,), rows = sheet.associations, []
    for seed in range(RUNS):
        order = np.random.default_rng(seed).permutation(len(own.amounts))
        amounts, events = (
            each if each is None else each.iloc[order].set_axis(each.index) for each in (own.amounts, own.events)
        )
        altered = replace(sheet, associations=(replace(own, amounts=amounts, events=events),))
        with patch.object(prepare, "_read", return_value=(altered, *rest)):
            rows.append(grades_anything(as_study(study, random_seed=seed, importance={"trees": 1}), store))
    return pd.DataFrame(rows)


def shuffled(project):
    tables = in_parallel(_with_shuffled_outcomes, project.path, COHORTS)
    report([*map(shares, (each.name for each in COHORTS), tables, strict=True), shares("all", pd.concat(tables))])


def _with_random_lists(store, trial):
    """Of the better expressed genes of kidney tumours: drawn at random, or the best for a random split of them."""
    counts = pd.read_csv(STUDIES / "tcga-kich/kich-rsem-count-tcga-t.txt.gz", sep="\t", index_col=0).iloc[:, 1:]
    values = np.log2(counts[counts.median(axis=1) > 50] + 1).rename_axis("gene")
    values -= values.median()
    rows = []
    for seed in range(RUNS // 2):
        rng = np.random.default_rng(seed)
        scores = pd.Series(rng.normal(size=len(values)), values.index)
        if "split" in trial:
            scores = values @ rng.permutation(np.resize([1, -1], values.shape[1])) / values.std(axis=1)
        best = scores.rename("z").sort_values(key=abs).tail(LISTED).reset_index()
        background = None if "no background" in trial else values.index.to_frame(index=False)
        rows.append(
            grades_anything(Study(name="list", lists={"mrna": {"file": best, "background": background}}), store)
        )
    return shares(trial, pd.DataFrame(rows))


def lists(project):
    report(in_parallel(_with_random_lists, project.path, ["at random", "at random, no background", "random split"]))


def speed(_project, genes=20_000, patients=500, timed_in_r=500):
    """One Cox model per gene, with three covariates. R's loop is timed on some of the genes."""
    rng = np.random.default_rng(0)
    values, covariates = rng.normal(size=(patients, genes)), rng.normal(size=(patients, 3))
    time, event = rng.exponential(1000, patients).round(), rng.random(patients) < 0.4
    (coefficients, _), seconds = timed(Cox(time, event, covariates).fit, values)
    script = (
        "d <- as.matrix(read.table(commandArgs(TRUE)[1])); y <- survival::Surv(d[, 1], d[, 2]); z <- d[, 3:5];"
        "s <- system.time(b <- apply(d[, -(1:5)], 2, function(x) coef(survival::coxph(y ~ x + z))[1])); cat(s[3], b)"
    )
    with scratch() as folder:
        np.savetxt(path := Path(folder, "d.txt"), np.column_stack([time, event, covariates, values[:, :timed_in_r]]))
        theirs = np.array(subprocess.check_output(["Rscript", "-e", script, path], text=True).split(), float)
    in_r, difference = theirs[0] * genes / timed_in_r, np.abs(theirs[1:] - coefficients[:timed_in_r]).max()
    report([{"MODA s": seconds, "coxph s": in_r, "ratio": in_r / seconds, "largest difference": difference}])


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    build_full_graph(workspace := Path(sys.argv[1]))
    parts = {part.__name__: part for part in (findings, shuffled, lists, speed)}
    with Project(workspace, neo4j="") as opened:
        for name in sys.argv[2:] or parts:
            parts[name](opened)
