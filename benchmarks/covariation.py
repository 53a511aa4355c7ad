"""How often genes and metabolites seem to vary together once the patients of one omic are shuffled.

Usage: python benchmarks/covariation.py WORKSPACE
"""

import sys
from pathlib import Path

import numpy as np
from cohorts import named
from harness import build_full_graph

from moda_graph import Project
from moda_graph.pipeline.sets.covariation import add_covariation
from moda_graph.pipeline.stages import analyse
from moda_graph.workspace.per_sample import unpack_shared
from moda_models.sets.covariation import shuffled_patients

TRIALS = 400


def pairs_of(run, random_seed):
    add_covariation(run, random_seed)
    return run.table("covariation").drop_duplicates(["contrast", "omic", "gene_id", "metabolite_id"])


def shuffled(run, rng):
    arrays, copy = run.arrays("samples"), run.copy()
    for position in range(len(run.record.contrasts)):
        if unpacked := unpack_shared(position, arrays):
            shared = unpacked[0]
            order = shuffled_patients(shared.patients, shared.is_case, 1, rng)[1]
            arrays[f"shared.{position}.metabolites"] = shared.metabolites[order]
    copy.put_arrays("samples", arrays)
    return copy


if __name__ == "__main__":
    build_full_graph(Path(sys.argv[1]))
    with Project(sys.argv[1], neo4j="") as project:
        for study in named("kidney", "covid-su"):
            run, rng = analyse(study, project.store, until="score"), np.random.default_rng(0)
            real, trials = pairs_of(run, 0), [pairs_of(shuffled(run, rng), trial) for trial in range(TRIALS)]
            print(
                f"{study.name}: {(real['fdr'] <= 0.05).sum()} of {len(real)} pairs, and "
                f"{(real['p_value'] < 0.05).mean():.1%} with p < 0.05. Shuffled: a discovery in "
                f"{sum((each['fdr'] <= 0.05).any() for each in trials)} of {TRIALS} trials, and "
                f"{np.mean([(each['p_value'] < 0.05).mean() for each in trials]):.1%} with p < 0.05.",
                flush=True,
            )
