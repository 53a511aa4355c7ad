"""How often MODA grades anything where there is nothing to find, and with three samples a group where there is."""

import zlib
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
from harness import in_parallel, report
from scipy.stats import binomtest

from moda_graph import AnalysisError, InputError
from moda_graph.pipeline import prepare
from moda_graph.pipeline.mapping import resolver_for
from moda_graph.pipeline.stages import analyse
from moda_graph.pipeline.study import as_study
from scoreboard_parts.board import graded

# In each half: paired and unpaired, RNA and metabolites. Development has the cohorts with two omics.
COHORTS = (
    *("kidney", "KIRC", "prad", "GSE5281_HIP", "GSE3467", "breast-terunuma", "thyroid-ganly", "covid-su"),
    *("LUAD", "COAD", "GSE4183", "GSE1145", "colon-satoh", "pancreas-reznik", "ibd-prism", "diabetes-qmdiab"),
)
_RUNS_A_JOB = 25
_TABLES = {"any community": "measured_communities", "any cause": "upstream", "any process": "processes"}


def _regrouped(sheet, matrices, groups):
    """With only these samples, in these groups."""
    regrouped = {}
    for name, matrix in matrices.items():
        kept = matrix.samples.index.isin(groups.index)
        samples = matrix.samples[kept].assign(group=groups)
        regrouped[name] = replace(matrix, samples=samples, values=matrix.values[kept])
    return replace(sheet, samples=sheet.samples.loc[groups.index].assign(group=groups)), regrouped


def shuffled_labels(sheet, matrices, _contrast, rng):
    """Within each patient, and between patients who have equally many samples, so that pairs stay pairs."""
    groups, alike = sheet.samples["group"].copy(), {}
    for rows in sheet.samples.groupby("patient").groups.values():
        # Each omic keeps its group sizes if only patients with the same omics change places.
        omics = tuple(rows.isin(matrix.samples.index).sum() for matrix in matrices.values())
        alike.setdefault((len(rows), omics), []).append(rows)
    for patients in map(np.array, alike.values()):
        labels = groups[patients.ravel()].to_numpy().reshape(patients.shape)
        groups[patients.ravel()] = rng.permuted(rng.permutation(labels), axis=1).ravel()
    # In a partly paired study, the samples without a partner are often all of one group, which no exchange would hide.
    is_single = ~sheet.samples["patient"].duplicated(keep=False)
    if not is_single.all():
        groups[is_single] = rng.choice(groups[~is_single], is_single.sum())
    return _regrouped(sheet, matrices, groups)


def shuffled_values(sheet, matrices, _contrast, rng):
    """Whole features change their names, so the groups still differ, but no set stands out."""
    return sheet, {name: replace(each, values=rng.permutation(each.values, axis=1)) for name, each in matrices.items()}


def _three_against_three(sheet, matrices, contrast, rng, drawn_from):
    """Six samples of six patients, which every omic has. Six are too few for covariates."""
    pool, groups = sheet.samples, {}
    for matrix in matrices.values():
        pool = pool[pool.index.isin(matrix.samples.index)]
    for label, true_groups in zip(contrast, drawn_from, strict=True):
        drawn = pool[pool["group"].isin(true_groups)].sample(frac=1, random_state=rng).drop_duplicates("patient")[:3]
        groups |= dict.fromkeys(drawn.index, label)
        pool = pool[~pool["patient"].isin(drawn["patient"])]
    return _regrouped(replace(sheet, covariates={}), matrices, pd.Series(groups))


def three_at_random(sheet, matrices, contrast, rng):
    return _three_against_three(sheet, matrices, contrast, rng, [contrast, contrast])


def three_controls(sheet, matrices, contrast, rng):
    return _three_against_three(sheet, matrices, contrast, rng, [contrast[1:], contrast[1:]])


def three_real(sheet, matrices, contrast, rng):
    return _three_against_three(sheet, matrices, contrast, rng, [contrast[:1], contrast[1:]])


TRIALS = {
    "labels shuffled": shuffled_labels,
    "values shuffled (findings only)": shuffled_values,
    "3 against 3, labels shuffled": three_at_random,
    "3 controls against 3 controls": three_controls,
    "3 cases against 3 controls (power)": three_real,
}


def false_findings(board, names, runs):
    """The share of runs that grade any community, cause or process, with its 95% interval"""
    cohorts = [board.cohorts[name] for name in COHORTS if name in names]
    if not cohorts:
        return
    seeds = range(-(-runs // len(cohorts)))
    batches = [seeds[start : start + _RUNS_A_JOB] for start in seeds[::_RUNS_A_JOB]]
    for title, trial in TRIALS.items():
        jobs = [(study, trial, batch) for study in cohorts for batch in batches]
        table = pd.DataFrame([row for rows in in_parallel(_outcomes, board.project.path, jobs) for row in rows])
        print(title)
        report([shares(name, rows) for name, rows in [*table.groupby("cohort", sort=False), ("all", table)]])
        for error in table["stopped"].dropna().unique():
            print(f"A run stopped before its tests, and does not count: {error}\n")


def shares(cohort, rows):
    tested = rows[rows["stopped"].isna()]
    row = {"cohort": cohort, "runs": len(tested), "stopped": len(rows) - len(tested)}
    for column in (*_TABLES, "community or cause") if len(tested) else ():
        test = binomtest(int(tested[column].sum()), len(tested))
        low, high = test.proportion_ci()
        row[column] = f"{test.k}: {test.statistic:.1%} ({low:.1%} to {high:.1%})"
    return row


def _outcomes(store, job):
    """The files are read once. Each run gets an altered copy of that reading, and only the score stage."""
    study, trial, seeds = job
    sheet, matrices, *rest = prepare._read(study, study.samples, resolver_for(store))
    contrasts = study.samples.contrasts
    if trial not in (shuffled_labels, shuffled_values):
        study = as_study(study, samples=dict(study.samples) | {"contrasts": contrasts[:1]})
    rows = []
    for seed in seeds:
        rng = np.random.default_rng([seed, zlib.crc32(study.name.encode())])
        cheap = as_study(study, random_seed=seed, importance=dict(study.importance) | {"trees": 1})
        with patch.object(prepare, "_read", return_value=(*trial(sheet, matrices, contrasts[0], rng), *rest)):
            rows.append({"cohort": study.name} | grades_anything(cheap, store, findings_only=trial is shuffled_values))
    return rows


def grades_anything(study, store, *, findings_only=False):
    try:
        files = analyse(study, store, until="score")
    except (AnalysisError, InputError) as error:
        return {"stopped": str(error)}
    row = {"stopped": None}
    for column, table in _TABLES.items():
        grades = graded(files.table(table))["grade"]
        row[column] = bool(grades.eq("finding").any() if findings_only else len(grades))
    return row | {"community or cause": row["any community"] or row["any cause"]}
