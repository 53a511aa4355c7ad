"""How often the prostate study reports a hub once each patient's two labels are swapped at random."""

import sys
from collections import Counter

import numpy as np
import pandas as pd
from harness import example, real_project, report, scratch

from moda_graph import AnalysisError, Study


def shuffled(study, seed):
    samples, rng = pd.read_csv(study.samples.file, sep="\t"), np.random.default_rng(seed)
    samples[study.samples.group] = samples.groupby("patient")[study.samples.group].transform(
        lambda labels: rng.permutation(labels.to_numpy())
    )
    return study.model_copy(update={"samples": study.samples.model_copy(update={"file": samples})})


def outcome(project, study):
    try:
        return "hubs" if len(project.run(study, replace=True).hubs) else "seeds, but no hub"
    except AnalysisError:
        return "no seeds"


if __name__ == "__main__":
    prad = Study.from_file(example("prad"))
    with scratch() as folder, real_project(folder) as opened:
        report(
            [
                Counter(
                    outcome(opened, shuffled(prad, seed)) for seed in range(int(sys.argv[1]) if sys.argv[1:] else 100)
                )
            ]
        )
