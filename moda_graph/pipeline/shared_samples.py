"""The samples on which both genes and metabolites were measured, kept to test what varies together."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from moda_graph.pipeline.design import Contrast
from moda_graph.pipeline.prepare import PreparedOmic
from moda_graph.workspace.per_sample import Arrays, pack_shared
from moda_loaders.omics.study_file import FAMILY_OF_OMIC
from moda_models.arrays import Flags, Floats, centred
from moda_models.importance.outcome import Outcome
from moda_models.sets.covariation import LEAST_PATIENTS, SharedSamples


def shared_samples(prepared: Mapping[str, PreparedOmic]) -> Arrays:
    """What to keep beside each design of genes that shares enough patients with measured metabolites.

    The omics' mappings must say what was `tested`.
    """
    arrays: Arrays = {}
    designs = [(name, contrast) for name, omic in prepared.items() for contrast in omic.designs]
    for position, (name, contrast) in enumerate(designs):
        if FAMILY_OF_OMIC.get(name) == "gene" and "metabolite" in prepared:
            arrays |= _shared_in((prepared[name], prepared["metabolite"]), contrast, position)
    return arrays


def _shared_in(omics: tuple[PreparedOmic, PreparedOmic], contrast: Contrast, position: int) -> Arrays:
    first, second = (omic.designs[contrast].outcome for omic in omics)
    keys = [2 * each.patients + _is_case(each) for each in (first, second)]
    _, here, there = np.intersect1d(keys[0], keys[1], return_indices=True)
    if len(np.unique(first.patients[here])) < LEAST_PATIENTS:
        return {}
    genes, metabolites = (
        _per_molecule(omic.designs[contrast].values[rows], omic.mapping)
        for omic, rows in zip(omics, (here, there), strict=True)
    )
    # A patient's sample may have been in another batch for each omic.
    covariates = np.hstack([first.covariates[here], second.covariates[there]])
    if not first.has_groups:
        covariates = np.column_stack([covariates, first.response[here]])
    shared = SharedSamples(
        genes.to_numpy(), metabolites.to_numpy(), first.patients[here], _is_case(first)[here], covariates
    )
    return pack_shared(position, shared, genes.columns, metabolites.columns)


def _is_case(outcome: Outcome) -> Flags:
    return (outcome.response > 0) & outcome.has_groups


def _per_molecule(values: Floats, mapping: pd.DataFrame) -> pd.DataFrame:
    """The mean of each molecule's features. They are centred first, or a gap in one would shift the mean."""
    mapped = mapping[mapping["tested"]].dropna(subset="id")
    own = values[:, mapped["position"]]
    return pd.DataFrame(np.where(np.isnan(own), np.nan, centred(own)).T).groupby(mapped["id"].to_numpy()).mean().T
