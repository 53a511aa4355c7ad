"""How two cohorts relate: which groups are the same, and that no sample is in both."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from moda_graph.pipeline.validation.cohort import Classes, Cohort
from moda_loaders.errors import InputError, some_of, suggest
from moda_loaders.grid import fold
from moda_models.panels.overlap import likeness

_SAME_SAMPLE = 0.9
_SAME_NAMED_SAMPLE = 0.3
_TCGA_PATIENT = re.compile(r"TCGA[-._]([A-Z\d]{2})[-._]([A-Z\d]{4})", re.IGNORECASE)


def match_groups(ours: Classes, theirs: Classes, pairs: Sequence[tuple[str, str]]) -> tuple[Classes, Classes] | None:
    """The same classes in the discovery's groups and in the other cohort's, or None if there are not two.

    Groups of one name belong together, as do the `pairs` of one of theirs and one of ours. Unless `pairs` are given,
    every group of the cohort with fewer must find a partner.
    """
    links = [(_group(their, theirs), _group(our, ours)) for their, our in pairs]
    named = [(their, our) for their in theirs for our in ours if _spelling(their) == _spelling(our)]
    links += [(their, our) for their, our in named if all(their != one for one, _ in links)]
    if not pairs and len(named) < min(len(theirs), len(ours)):
        return None
    classes: list[tuple[set[str], set[str]]] = []
    for their, our in sorted(links, key=lambda link: list(theirs).index(link[0])):
        joined = [each for each in classes if their in each[0] or our in each[1]] or [(set(), set())]
        place = classes.index(joined[0]) if joined[0] in classes else len(classes)
        classes = [each for each in classes if each not in joined]
        classes.insert(
            place, ({their}.union(*(each[0] for each in joined)), {our}.union(*(each[1] for each in joined)))
        )
    if len(classes) < 2:
        return None
    names = [" + ".join(sorted(their)) for their, _ in classes]
    discovery, other = (
        {name: tuple(sorted(each[side])) for name, each in zip(names, classes, strict=True)} for side in (1, 0)
    )
    return discovery, other


def require_independent(discovery: Cohort, other: Cohort) -> None:
    """Refuse a cohort with samples or patients of the discovery. A name such as S1 alone proves nothing."""
    common = discovery.values.columns.intersection(other.values.columns)
    first, second = (
        (each.values[common].fillna(0).to_numpy(), pd.factorize(each.samples["group"])[0])
        for each in (discovery, other)
    )
    alike = likeness(*first, *second)
    ours, theirs = (each.samples["id"].map(fold).to_numpy() for each in (discovery, other))
    is_namesake = ours[:, None] == theirs
    shared = alike.max(axis=0) > _SAME_SAMPLE
    if is_namesake.any() and np.median(alike[is_namesake]) > _SAME_NAMED_SAMPLE:
        shared |= is_namesake.any(axis=0)
    patients = {_tcga_patient(each) for each in discovery.samples["id"]} - {None}
    shared |= [_tcga_patient(each) in patients for each in other.samples["id"]]
    if shared.any():
        raise InputError(
            f"{other.matrix.origin}: {shared.sum()} of its samples ({some_of(other.samples['id'][shared])}) are, by "
            f"their values or names, samples or patients of '{discovery.name}', so they cannot validate it. "
            "Remove them from the sample table, or cross-validate with `moda validate` alone."
        )


def _group(name: str, groups: Classes) -> str:
    if found := [each for each in groups if fold(each) == fold(name)]:
        return found[0]
    raise InputError(f"A match names '{name}', which is no group on its side of THEIRS=OURS; {suggest(name, groups)}")


def _spelling(group: str) -> str:
    return fold(group).replace("tumour", "tumor")


def _tcga_patient(sample: str) -> tuple[str, ...] | None:
    return tuple(map(str.upper, found.groups())) if (found := _TCGA_PATIENT.match(sample)) else None
