"""How often anything is found once each patient's two labels are swapped at random."""

from collections import Counter
from itertools import product

from cohorts import named, shuffled
from harness import in_parallel, real_project, report, scratch

from moda_graph import AnalysisError
from moda_graph.pipeline.stages import analyse
from moda_graph.pipeline.study import as_study


def outcome(store, trial):
    # Under overlap weights the model has no part in a q-value, so the least one will do.
    study = as_study(shuffled(*trial), model={"ensemble": 1, "epochs": 1})
    try:
        return "a finding" if analyse(study, store).record.results.disease_related else "no finding"
    except AnalysisError:
        return "no seeds"


def with_real_seeds(store, study):
    return as_study(
        study, seeds={"molecules": list(analyse(study, store, until="score").table("measured").query("seed")["id"])}
    )


if __name__ == "__main__":
    with scratch() as folder, real_project(folder):
        for study in in_parallel(with_real_seeds, folder, named("prad", "LUAD", "kidney")):
            report([{"real seeds": study.name, **Counter(in_parallel(outcome, folder, product([study], range(10))))}])
        report([{"own seeds": "prad", **Counter(in_parallel(outcome, folder, product(named("prad"), range(100))))}])
