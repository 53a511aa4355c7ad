"""A name for each community that a biologist would accept."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import polars as pl

from moda_graph.pipeline.sets.knowledge import is_metabolic, terms_of
from moda_graph.pipeline.sets.measurements import Measurements
from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.results.labels import led_by
from moda_models.arrays import Floats, Integers
from moda_models.sets.membership import as_matrix
from moda_models.sets.naming import best_terms, everyday_phrases, shared_words

_LEAST_GENES = 4
# A term of a disease, a drug, a sense or an organ is absurd anywhere else: a kidney's sodium channels do not taste.
_UNFIT_CATEGORY = "(?i)disease|drug|sensory"
_UNFIT_NAME = (
    "(?i)disease|drug|^defective|deficiency|syndrome|infection|cancer|rejection|perception|taste|behavio|learning"
    "|differentiation|development|morphogenesis|sperm|oocyte|embryo"
)
# "Negative regulation of X is up" is hard to read, and X itself mostly fits nearly as well.
_INDIRECT_NAME = "(?i)regulat|involved in"
_INDIRECT_PREFERENCE = 0.7
_PRICE_OF_A_WORD = 0.93  # dozens of long-named pathways are little more than the proteasome
_WORDS_PREFERENCE = 0.6


def name_communities(snapshot: Snapshot, measurements: Measurements, members: Sequence[Integers]) -> list[str]:
    """The `members` come leading ones first. A name that an earlier community has is told apart by two of them."""
    terms, full_names = terms_of(snapshot), snapshot.tables.nodes["name"].fill_null("").to_numpy()
    # Metabolites join a community of genes afterwards, so it is the genes that say what it is.
    genes = [own[measurements.families[own] == "gene"] for own in members]
    cores = [few if len(few) >= _LEAST_GENES else own for few, own in zip(genes, members, strict=True)]
    sets = as_matrix(cores, len(measurements.ids))
    preference = plainness(terms.table)
    of_genes, of_others = (
        best_terms(sets, terms.members, measurements.has_values, each)
        for each in (preference, preference * is_metabolic(terms.table))
    )
    has_genes = np.array([len(each) >= _LEAST_GENES for each in genes], bool)
    found = [np.where(has_genes, *parts) for parts in zip(of_genes, of_others, strict=True)]
    everyday = everyday_phrases(list(full_names[snapshot.families == "gene"]))
    names: list[str] = []
    for own, own_genes, term, match in zip(members, genes, *found, strict=True):
        words, share = shared_words(list(full_names[own_genes]), everyday)
        labels = list(measurements.labels[own])
        if share * _WORDS_PREFERENCE > match:
            name = _as_heading(f"{words} genes")
        else:
            name = _as_heading(terms.table["name"].iloc[term]) if term >= 0 else led_by(labels)
        names.append(f"{name} ({', '.join(labels[:2])})" if name in names else name)
    return names


def plainness(terms: pd.DataFrame) -> Floats:
    """From 0 to 1, how well each term's name can stand for its members in any study."""
    names, categories = (pl.Series(terms[each].fillna("").to_list(), dtype=pl.String) for each in ("name", "category"))
    is_unfit = categories.str.contains(_UNFIT_CATEGORY) | names.str.contains(_UNFIT_NAME)
    directness = np.where(names.str.contains(_INDIRECT_NAME), _INDIRECT_PREFERENCE, 1.0)
    brevity = _PRICE_OF_A_WORD ** np.maximum(names.str.count_matches(" ").to_numpy() - 1.0, 0)
    return np.where(is_unfit, 0, directness * brevity)


def _as_heading(name: str) -> str:
    """With a capital, unless its first word has its own spelling, as mRNA has."""
    return name[0].upper() + name[1:] if name.split(" ")[0].islower() else name
