"""How well a cohort's RNA predicts which metabolites changed in the same tissue.

python rna_to_metabolites.py [WORKSPACE]    # the full graph is built there, unless it already has one
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from cohorts import DISEASE_OF, grouped_cohorts, named
from harness import build_full_graph, data_folder, report, scratch
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from moda_graph import Project
from moda_graph.pipeline import stages
from moda_graph.pipeline.expression import ABSOLUTE_SCALES
from moda_graph.pipeline.flux.metabolism import Metabolism
from moda_graph.pipeline.flux.prediction import USABLE, predict_flux, read_expression
from moda_graph.pipeline.model_inputs import network_inputs
from moda_graph.pipeline.snapshot import snapshot_of
from moda_graph.pipeline.study import as_study
from moda_loaders.omics.study_file import Flux
from moda_models.skill.baselines import random_walk

# Each metabolite cohort's RNA cohort. Only the first has both omics; the others are different patients.
RNA_OF = {
    "kidney": "kidney",
    "kidney-golkaram": "GSE6344",
    "prostate-priolo": "tcga-prad-10k",
    "prostate-sreekumar": "prostate-kunderfranco",
    "breast-terunuma": "BRCA",
    "breast-tang": "BRCA",
    "colon-satoh": "COAD",
    "thyroid-ganly": "GSE3467",
}
WITHOUT_RNA = ("glioblastoma-cptac", "bladder-reznik", "ovary-reznik", "pancreas-reznik")
ATLAS_TABLES_OF = {"prostate cancer": "reznik/PRAD", "breast cancer": "reznik/BRCA"}
MODEL = data_folder() / "models/human-gem/Human-GEM.mat"
FLUX_SAMPLES = 20  # of each group
WALK = "random walk"


def alone(study, omic):
    """The study with one omic, and its main contrast."""
    samples = study.samples.model_copy(update={"contrasts": study.samples.contrasts[:1]})
    return as_study(study, samples=samples, omics={omic: study.omics[omic]})


def t_values(run):
    return run.table("effects").groupby("id")["t"].mean().dropna()


def normal_scores(values):
    """By rank, so that cohorts of any size are alike."""
    return pd.Series(stats.norm.ppf(values.rank() / (len(values) + 1)), values.index)


def enzyme_mean(snapshot, genes):
    """Over the measured genes that act on each metabolite, directly or through an EC number."""
    acts_on = snapshot.layer("ACTS_ON")
    enzymes = (acts_on + snapshot.layer("HAS_ACTIVITY") @ acts_on)[snapshot.rows_of(list(genes.index))].T > 0
    return (pd.Series(enzymes @ genes.to_numpy(), snapshot.ids) / enzymes.sum(axis=1)).dropna()


def smoothed(snapshot, values, disease):
    """A ridge's fit of the values on the metabolite atlas, without the tables of this tissue."""
    tables = [each for each in snapshot.atlas if each.family == "metabolite"]
    tables = [each for each in tables if not each.name.startswith(ATLAS_TABLES_OF.get(disease, ()))]
    vectors = pd.concat([pd.DataFrame(each.vectors, each.ids, dtype=float) for each in tables], axis=1).fillna(0)
    unit, known = normalize(vectors.to_numpy()), vectors.index.isin(values.index)
    return pd.Series(unit @ Ridge(alpha=3).fit(unit[known], values[vectors.index[known]]).coef_, vectors.index)


def walk(run):
    """What an RNA study ranks the metabolites of its disease network by. It has no sign."""
    inputs = network_inputs(run)
    return pd.Series(random_walk(inputs.matrix, inputs.values[:, 0]), run.table("network")["id"])


def flux(store, study, metabolites):
    """The t of the log capacities. To save time, only these metabolites are solved, in some of the samples."""
    metabolism = Metabolism(Flux(model=MODEL), store)
    metabolism.targets = metabolism.targets[metabolism.targets["id"].isin(metabolites)]
    matrix, expression = read_expression(study, None, metabolism)
    chosen = matrix.samples.sample(frac=1, random_state=0).groupby("group").head(FLUX_SAMPLES)
    predicted = predict_flux(metabolism, expression[chosen["id"]], study.name)
    capacities = predicted.table[predicted.table["status"] == USABLE].set_index("id")[chosen["id"]]
    logs = np.log(capacities.add(capacities.mean(axis=1) / 100, axis=0))
    logs = logs[logs.std(axis=1) > 1e-6]
    groups = (logs[chosen["id"][chosen["group"] == group]] for group in study.samples.contrasts[0])
    return pd.Series(stats.ttest_ind(*groups, axis=1).statistic, logs.index)


def usual_change(measured, disease):
    """The mean over the other tissues, shrunk towards no change where few of them measured the metabolite."""
    tissues = pd.DataFrame(measured).apply(lambda t: normal_scores(t.dropna())).T.groupby(DISEASE_OF).mean()
    return tissues.drop(disease).sum() / (tissues.drop(disease).count() + 1)


def from_rna(store, study, metabolites):
    run = stages.analyse(study, store, until="extract")
    enzymes = enzyme_mean(snapshot_of(store), normal_scores(t_values(run)))
    fluxes = {"flux": flux(store, study, metabolites)} if study.omics["mrna"].scale in ABSOLUTE_SCALES else {}
    return {"enzymes": enzymes, WALK: walk(run)} | fluxes


def agreements(store):
    """A row for each metabolite cohort, RNA cohort and predictor."""
    studies = {study.name: study for study in (*grouped_cohorts(), *named("tcga-prad-10k"))}
    measured = {
        name: t_values(stages.analyse_sets(alone(studies[name], "metabolite"), store))
        for name in (*RNA_OF, *WITHOUT_RNA)
    }
    for rna in dict.fromkeys(RNA_OF.values()):
        own = [name for name in RNA_OF if RNA_OF[name] == rna]
        others = [name for name in RNA_OF if DISEASE_OF[name] != DISEASE_OF[own[0]]]
        predictions = from_rna(store, alone(studies[rna], "mrna"), pd.concat(measured[name] for name in own).index)
        for name in (*own, *others):
            truth, disease = measured[name], DISEASE_OF[name]
            atlas = smoothed(snapshot_of(store), predictions["enzymes"], disease)
            baseline = {"usual change, no RNA": usual_change(measured, disease)} if name in own else {}
            for predictor, values in (predictions | {"enzymes through the atlas": atlas} | baseline).items():
                yield {
                    "predictor": predictor if name in own else f"{predictor}, another tissue's",
                    "cohort": name,
                    "metabolites": truth.index.isin(values.index).sum(),
                    "signed": np.nan if predictor == WALK else values.corr(truth, "spearman"),
                    "size": values.abs().corr(truth.abs(), "spearman"),
                }


def main(workspace):
    build_full_graph(workspace)
    with Project(workspace, neo4j="") as project:
        rows = pd.DataFrame(agreements(project.store))
    for measure in ("signed", "size", "metabolites"):
        table = rows.pivot_table(measure, "predictor", "cohort")[list(RNA_OF)]
        mean = table.mean(axis=1)
        low, high = stats.t.interval(0.95, table.count(axis=1) - 1, mean, table.sem(axis=1))
        report(table.assign(mean=mean, low=low, high=high).round(2).reset_index(names=measure))


if __name__ == "__main__":
    with scratch() as folder:
        main(Path(sys.argv[1] if sys.argv[1:] else folder))
