"""Hub panels on independent cohorts, beside other methods' panels; and what must fail. No setting depends on these."""

import contextlib
import io

import numpy as np
import pandas as pd
from cohorts import STUDIES, named, rosmap, shuffled
from harness import real_project, report, scratch
from mofapy2.run.entry_point import entry_point

from moda_graph import AnalysisError, InputError, Study
from moda_graph.pipeline.mapping import resolver_for
from moda_graph.pipeline.study import as_study
from moda_graph.pipeline.validation.cohort import Cohort
from moda_loaders.schema import family_of_id

BASELINES = ["random forest", "LASSO", "top differential", "sparse PLS-DA", "file: MOFA2", "random"]
PROSTATE = [("primary", "T2"), ("primary", "T3"), ("BPH", "normal")]


def mofa_ranking(cohort):
    """Molecules by their weight in the factor that best separates the groups, with a view per kind of molecule."""
    patients = cohort.patients(cohort.own_classes)
    views = [view.T for _, view in patients.values.T.groupby(family_of_id)]
    with contextlib.redirect_stdout(io.StringIO()):
        model = entry_point()
        model.set_data_matrix([[view.to_numpy()] for view in views], likelihoods=["gaussian"] * len(views))
        model.set_model_options(factors=10)
        model.set_train_options(iter=200, convergence_mode="fast", seed=0, quiet=True)
        model.build()
        model.run()
    factors = pd.DataFrame(model.model.nodes["Z"].getExpectation())
    best = (factors.groupby(patients.classes).transform("mean").var() / factors.var()).argmax()
    weights = [
        pd.Series(np.abs(each[:, best]), view.columns)
        for each, view in zip(model.model.nodes["W"].getExpectation(), views, strict=True)
    ]
    return pd.concat(weights).sort_values(ascending=False).index


def validate(project, run, discovery, other, match):
    """The hubs, or the seeds if they are refused. MOFA2's panel has the size of the first mode's."""
    try:
        seeds, first = False, run.validate(other, match=match)
    except AnalysisError as refusal:
        print(refusal)
        seeds, first = True, run.validate(other, match=match, seeds=True)
    ours, theirs = (Cohort.read(each, resolver_for(project.store)) for each in (discovery, other))
    ranked, tables = mofa_ranking(ours).intersection(theirs.values.columns, sort=False), []
    for mode, rows in first.table.groupby("mode", sort=False):
        result = run.validate(other, match=match, seeds=seeds, panels={"MOFA2": list(ranked[: rows["size"].iloc[0]])})
        tables.append(result.table[result.table["mode"] == mode].assign(pair=other.name))
        tables[-1].loc[tables[-1].index[0], "lead"] = True
    print(f"\n{run.name} on {other.name}", *first.notes, sep="\n")
    report(table := pd.concat(tables))
    return table, first, theirs


def hidden_hubs(run, result, cohort):
    """Hidden hubs that the other cohort measured, against the run's other hidden molecules of like degree."""
    case, reference = cohort.contrasts[0]
    hidden = run.scores.query("not measured").join(cohort.changes([case], [reference]), on="id", how="inner")
    is_differential, hubs, rng = (hidden["fdr"] < 0.05).to_numpy(), hidden["hub"].to_numpy(), np.random.default_rng(0)
    strata = pd.qcut(hidden["graph_degree"], 10, labels=False, duplicates="drop").to_numpy()
    draws = sum(
        (rng.choice(is_differential[(strata == each) & ~hubs], 10_000) * 1 for each in strata[hubs]), np.zeros(10_000)
    )
    return {
        "run": run.name,
        "hidden_hubs": hubs.sum(),
        "differential": is_differential[hubs].sum(),
        "degree_matched": draws.mean(),
        "p": (1 + np.sum(draws >= is_differential[hubs].sum())) / 10_001,
        "same_direction": result.molecules.query("not measured")["same_direction"].sum(min_count=1),
    }


def breast_test(train):
    folder = STUDIES / "mixomics-breast"
    omics = {name: {"file": folder / f"test_{name}.tsv.gz", "scale": "log2"} for name in train.omics}
    return Study(name="mixomics-test", samples=dict(train.samples) | {"file": folder / "test_samples.tsv"}, omics=omics)


def main(project):
    names = ("prad", "tcga-prad-10k", "prostate-priolo", "mixomics-breast", "mogonet-rosmap")
    prad, prad_10k, priolo, breast, alzheimers = studies = named(*names)
    array, sreekumar, luad = named("prostate-kunderfranco", "prostate-sreekumar", "LUAD")
    runs, tables, hidden = dict(zip(names, project.run_many(studies), strict=True)), [], []
    for discovery, other, match in (
        (prad, array, PROSTATE),
        (priolo, sreekumar, []),
        (breast, breast_test(breast), []),
        (alzheimers, rosmap("te"), []),
    ):
        table, result, cohort = validate(project, runs[discovery.name], discovery, other, match)
        tables.append(table)
        if discovery is prad:
            hidden.append(hidden_hubs(runs["prad"], result, cohort))
            hidden.append(hidden_hubs(runs[prad_10k.name], runs[prad_10k.name].validate(array), cohort))
    table = pd.concat(tables, ignore_index=True)
    table["panel"] = table["panel"].mask(table["lead"].notna(), "MODA")
    areas = table.pivot_table("auc", ["mode", "pair"], "panel")[["MODA", *BASELINES]]
    report(areas.reset_index())
    report(areas.groupby("mode").mean().reset_index())
    report(hidden)
    try:
        print("Not refused:", runs["prad"].validate(prad_10k))
    except InputError as refusal:
        print(refusal)

    print("\nNested, real labels", runs["prad"].validate(), sep="\n")
    noise = as_study(shuffled(luad, 0), model={"ensemble": 1})
    unchanged = noise.samples.file["group"] == pd.read_csv(luad.samples.file, sep="\t")["group"]
    print(f"\nThe shuffle left {unchanged.mean():.0%} of the labels right")
    print("\nNested, shuffled labels", project.run(noise).validate(seeds=True), sep="\n")


if __name__ == "__main__":
    with scratch() as folder, real_project(folder) as opened:
        main(opened)
