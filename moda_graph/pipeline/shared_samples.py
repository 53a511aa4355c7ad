"""The samples on which both genes and metabolites were measured, kept to test what varies together."""

from collections.abc import Mapping, Sequence
from typing import cast

import numpy as np
import pandas as pd

from moda_graph.pipeline.prepare import PreparedOmic
from moda_graph.results.record import ContrastDesign
from moda_graph.workspace.per_sample import Arrays, pack_shared
from moda_loaders.omics.study_file import FAMILY_OF_OMIC
from moda_models.arrays import Floats, centred
from moda_models.importance.two_groups import TwoGroups
from moda_models.sets.covariation import LEAST_PATIENTS, SharedSamples


def shared_samples(prepared: Mapping[str, PreparedOmic], designs: Sequence[ContrastDesign]) -> Arrays:
    """What to keep beside each design of genes that shares enough patients with measured metabolites.

    The omics' mappings must say what was `tested`.
    """
    arrays: Arrays = {}
    for position, design in enumerate(designs):
        if FAMILY_OF_OMIC.get(design.omic) == "gene" and "metabolite" in prepared:
            omics = prepared[design.omic], prepared["metabolite"]
            arrays |= _shared_in(omics, (design.case, design.reference), position)
    return arrays


def _shared_in(omics: tuple[PreparedOmic, PreparedOmic], contrast: tuple[str, str], position: int) -> Arrays:
    first, second = (cast(TwoGroups, omic.designs[contrast].outcome) for omic in omics)
    keys = [2 * each.patients + each.is_case for each in (first, second)]
    _, here, there = np.intersect1d(keys[0], keys[1], return_indices=True)
    if len(np.unique(first.patients[here])) < LEAST_PATIENTS:
        return {}
    genes, metabolites = (
        _per_molecule(omic.designs[contrast].values[rows], omic.mapping)
        for omic, rows in zip(omics, (here, there), strict=True)
    )
    # A patient's sample may have been in another batch for each omic.
    covariates = np.hstack([first.covariates[here], second.covariates[there]])
    shared = SharedSamples(
        genes.to_numpy(), metabolites.to_numpy(), first.patients[here], first.is_case[here], covariates
    )
    return pack_shared(position, shared, genes.columns, metabolites.columns)


def _per_molecule(values: Floats, mapping: pd.DataFrame) -> pd.DataFrame:
    """The mean of each molecule's features. They are centred first, or a gap in one would shift the mean."""
    mapped = mapping[mapping["tested"]].dropna(subset="id")
    own = values[:, mapped["position"]]
    return pd.DataFrame(np.where(np.isnan(own), np.nan, centred(own)).T).groupby(mapped["id"].to_numpy()).mean().T
