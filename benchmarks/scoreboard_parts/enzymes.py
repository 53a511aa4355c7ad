"""Enzymes as upstream causes, in patients with an inborn error of metabolism, beside PageRank on the same graph.

Miller's patients are split by diagnosis, and the method was developed on one half.
"""

import hashlib
from dataclasses import replace

import numpy as np
import pandas as pd
from harness import data_folder, report, timed
from scipy.stats import binomtest

from moda_graph.pipeline.snapshot import snapshot_of
from moda_graph.pipeline.upstream.enzymes import RULES, judge
from moda_graph.pipeline.upstream.signatures import Signatures
from moda_loaders.omics.signatures import read_signatures
from moda_models.skill.baselines import walked

PATIENTS = data_folder() / "known-causes/inborn-errors"
HALVES = ("development", "held-out")
WITHOUT = {
    "reporters": {"reporter": 0},
    "products": {"product": 0},
    "links of no known side": {"undirected": 0},
    "the next metabolites": {"step": 0},
    "partners": {"partners": 0},
    "the number of sources": {"support": 0},
    "specificity": {"specificity": 0},
    "tissue expression": {"expression": 0},
    "tempering": {"tempered_from": 1e6},
    "explaining away": {"explaining_away": 0},
}
RESAMPLES = 2000


def enzymes(board):
    """The gene of a patient's diagnosis, among all genes that act on a metabolite. Any of its genes counts"""
    snapshot = snapshot_of(board.project.store)
    for folder, title in (("miller2015", "Miller"), ("thistlethwaite2020", "Thistlethwaite, EDTA")):
        patients = _patients(folder)
        signatures = _signatures(snapshot, folder, patients, id_table=PATIENTS / folder / "ids.tsv")
        judged = judge(snapshot, signatures)
        walk = judged._replace(
            evidence=_pagerank(snapshot, signatures)[judged.nodes], activity=judged.activity * np.nan
        )
        by_name = judge(snapshot, _signatures(snapshot, folder, patients))
        methods = {"MODA": judged, "MODA, names alone": by_name, "PageRank": walk}
        places = {name: _places(snapshot, each, patients) for name, each in methods.items()}
        groups = {"all": patients.index}
        if folder == "miller2015":
            groups |= patients.groupby("half").groups
        print(f"{title}: {len(patients)} samples, {len(judged.nodes):,} genes\n")
        report(
            {"patients": group, "method": name, **_summary(each.loc[rows])}
            for group, rows in groups.items()
            for name, each in places.items()
        )
        report(_diagnosis(name, each, places["PageRank"]) for name, each in places["MODA"].groupby("group"))


def enzyme_rules(board):
    """What each rule adds, in Miller's patients: the share among the best ten, and in the best 5%"""
    snapshot, patients = snapshot_of(board.project.store), _patients("miller2015")
    signatures, rows = _signatures(snapshot, "miller2015", patients, id_table=PATIENTS / "miller2015/ids.tsv"), []
    for name, change in {"nothing": {}, **WITHOUT}.items():
        places = _places(snapshot, judge(snapshot, signatures, replace(RULES, **change)), patients)
        groups = [("all", places), *places.groupby("half")]
        shares = {group: f"{each['best ten'].mean():.0%}, {each['best 5%'].mean():.0%}" for group, each in groups}
        rows.append({"without": name, **shares, "median rank": places["rank"].median()})
    report(rows)
    many = replace(signatures, names=list(map(str, range(400))), values=np.tile(signatures.values, 4)[:, :400])
    print(f"400 signatures: {timed(judge, snapshot, many)[1]:.2f} s\n")


PARTS = (enzymes, enzyme_rules)


def _patients(folder):
    samples = pd.read_csv(PATIENTS / folder / "samples.tsv", sep="\t", index_col="sample").dropna(subset="genes")
    # The other batches are Miller's samples again, or have no diagnosis.
    samples = samples[samples["batch"] == "EDTA"] if "batch" in samples else samples
    return samples.assign(half=[HALVES[hashlib.sha256(each.encode()).digest()[0] % 2] for each in samples["group"]])


def _signatures(snapshot, folder, patients, **identifiers):
    file = PATIENTS / folder / "metabolites.tsv.gz"
    mapping, values = read_signatures(file, "metabolite", snapshot.resolver, **identifiers)
    return Signatures.of(snapshot, "metabolite", mapping, values[patients.index])


def _pagerank(snapshot, signatures):
    """Nodes x signatures: a walk that restarts at each metabolite by the size of its z-score."""
    nodes, values = signatures.per_molecule
    start = np.zeros((len(snapshot.ids), values.shape[1]), np.float32)
    start[nodes] = np.abs(np.nan_to_num(values))
    return walked(snapshot.neighbours, start)


def _places(snapshot, judged, patients):
    """Per patient. Genes that tie share their places, and a gene that cannot be ranked is a miss."""
    symbols, rows = snapshot.labels[judged.nodes], []
    for genes, evidence, activity in zip(patients["genes"], judged.evidence.T, judged.activity.T, strict=True):
        is_true = np.isin(symbols, genes.split(";")) & ~np.isnan(evidence)
        limits = {"first": 1, "best ten": 10, "best 5%": len(symbols) // 20}
        limits["best 5% of those ranked"] = (~np.isnan(evidence)).sum() // 20
        if not is_true.any():
            rows.append(dict.fromkeys(limits, 0.0) | {"rank": len(symbols), "less active": np.nan})
            continue
        best = np.where(is_true, evidence, -np.inf).argmax()
        is_tied = np.isclose(evidence, evidence[best], rtol=1e-6, atol=0)
        ranks = ((evidence > evidence[best]) & ~is_tied).sum() + 1 + np.arange((is_tied & ~is_true).sum() + 1)
        hits = {name: (ranks <= limit).mean() for name, limit in limits.items()}
        rows.append(hits | {"rank": ranks.mean(), "less active": (1 - np.sign(activity[best])) / 2})
    return pd.DataFrame(rows, patients.index).join(patients[["group", "half"]])


def _summary(places):
    """Patients' shares have Wilson's interval, and means per diagnosis one from resampling the diagnoses."""
    row = {"first": f"{places['first'].mean():.0%}"}
    for name in ("best ten", "best 5%"):
        interval = binomtest(round(places[name].sum()), len(places)).proportion_ci(method="wilson")
        row[name] = _with_interval(places[name].mean(), interval)
        means = places.groupby("group")[name].mean().to_numpy()
        resampled = np.random.default_rng(0).choice(means, (RESAMPLES, len(means))).mean(axis=1)
        row[f"{name}, per diagnosis"] = _with_interval(means.mean(), np.quantile(resampled, [0.025, 0.975]))
    return row | {
        "best 5% of those ranked": f"{places['best 5% of those ranked'].mean():.0%}",
        "median rank": places["rank"].median(),
        "less active": _less_active(places),
        "less active, if among the best ten": _less_active(places[places["rank"] <= 10]),
    }


def _diagnosis(name, places, by_pagerank):
    return {
        "diagnosis": name,
        "samples": len(places),
        **{each: f"{places[each].mean():.0%}" for each in ("best ten", "best 5%")},
        "median rank": places["rank"].median(),
        "by PageRank": by_pagerank.loc[places.index, "rank"].median(),
        "less active": _less_active(places),
    }


def _less_active(places):
    called = places["less active"].dropna()
    return f"{(called == 1).sum()} of {len(called)}" if len(called) else ""


def _with_interval(share, interval):
    return f"{share:.0%} ({100 * interval[0]:.0f} to {100 * interval[1]:.0f})"
