"""From a contrast and the samples that an omic has, to the comparison that is sound for them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from moda_models.arrays import Floats, Integers
from moda_models.importance.comparison import LEAST_PER_GROUP, Comparison


@dataclass(frozen=True)
class Design:
    """A comparison with a number for each of its pairs or samples, and a description for run.json."""

    comparison: Comparison
    units: Integers
    description: dict[str, Any]


def design_contrast(
    values: Floats, samples: pd.DataFrame, contrast: tuple[str, str], patients: "pd.Index[str]"
) -> Design:
    """Compare patients, never samples: several samples of one patient and group are averaged.

    The test is paired, on the complete pairs, if those make up at least half of the smaller group. Otherwise a
    patient who is in both groups stays only in the smaller, since an unpaired test takes its groups to be independent.
    """
    by_patient = pd.DataFrame(values, index=samples["patient"])
    case, reference = (
        by_patient[(samples["group"] == group).to_numpy()].groupby("patient").mean() for group in contrast
    )
    available = len(case) + len(reference)
    both = case.index.intersection(reference.index)
    paired = len(both) >= max(LEAST_PER_GROUP, min(len(case), len(reference)) / 2)
    if paired:
        case, reference = case.loc[both], reference.loc[both]
    elif len(case) < len(reference):
        reference = reference.drop(both)
    else:
        case = case.drop(both)
    units = patients.get_indexer(both if paired else case.index.append(reference.index))
    description = {
        "case": contrast[0],
        "reference": contrast[1],
        "test": "paired t" if paired else "Welch t",
        "cases": len(case),
        "references": len(reference),
        "left_out": available - len(case) - len(reference),
    }
    return Design(Comparison(case.to_numpy(), reference.to_numpy(), paired), units.astype(np.int64), description)
