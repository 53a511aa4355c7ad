"""A study's omics as a run uses them: read, mapped, normalised, and with a design for each contrast."""

import logging
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from moda_graph.pipeline.design import Contrast, design_contrast
from moda_graph.pipeline.quality import Quality, all_findings, read_controlled
from moda_graph.pipeline.study import Study
from moda_loaders.errors import InputError, suggest
from moda_loaders.grid import fold
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.omics.annotations import LABEL
from moda_loaders.omics.features import STANDARD, identify
from moda_loaders.omics.matrix import Matrix
from moda_loaders.omics.samples import SampleSheet
from moda_loaders.omics.study_file import FAMILY_OF_OMIC, Omic, Samples
from moda_models.arrays import Flags, Floats
from moda_models.importance.design import Design
from moda_models.importance.scaling import missing_mostly_in, to_log_scale

UNTESTABLE = "constant, or too few values"

_Reading = tuple[SampleSheet, dict[str, Matrix], dict[str, Quality], dict[str, pd.DataFrame]]
_OCCASION = ContextVar("occasion", default="")
_LAST_READING: dict[str, _Reading] = {}


@dataclass(frozen=True)
class PreparedOmic:
    """`mapping` has a row per feature and molecule, with the `reason` for no molecule and any `flag`."""

    settings: Omic
    matrix: Matrix
    mapping: pd.DataFrame
    values: Floats  # normalised
    missing_share: float
    designs: dict[Contrast, Design]
    quality: Quality | None = None  # predicted values have none


def prepare(
    study: Study, samples: Samples, resolver: Resolver | None, without: Collection[str] = (), *, quietly: bool = False
) -> tuple[SampleSheet, dict[str, PreparedOmic]]:
    """Everything short of statistics, `without` these patients.

    The samples that quality control picks out are named on stderr, since a run's record must not name them.
    """
    sheet, matrices, reports, mappings = _read(study, samples, resolver)
    if not (quietly or without):
        for finding in all_findings(sheet, reports.values()):
            if finding.samples:
                logging.getLogger(__name__).warning("[%s] %s", study.name, finding.note)
    prepared = {}
    for name, matrix in matrices.items():
        prepared[name] = replace(
            prepare_omic(name, study.omics[name], matrix, mappings[name], samples, sheet, without),
            quality=reports[name],
        )
    return sheet, prepared


@contextmanager
def reading_once(occasion: str) -> Iterator[None]:
    """Within blocks of one occasion, whose studies must have the same data, a process reads that data once."""
    token = _OCCASION.set(occasion)
    try:
        yield
    finally:
        _OCCASION.reset(token)


def _read(study: Study, samples: Samples, resolver: Resolver | None) -> _Reading:
    if (occasion := _OCCASION.get()) in _LAST_READING:
        return _LAST_READING[occasion]
    _LAST_READING.clear()
    with ThreadPoolExecutor(1) as meanwhile:
        if resolver and any(FAMILY_OF_OMIC[name] == "gene" for name in study.omics):
            resolver.molecules("gene")  # here, since only this thread may use the store
            meanwhile.submit(resolver.resolve, ["a name, so that the indexes are built"], "gene")
        sheet, matrices, reports = read_controlled(samples, study.omics)
    mappings = {name: map_features(name, study.omics[name], matrix, resolver) for name, matrix in matrices.items()}
    if occasion:
        _LAST_READING[occasion] = sheet, matrices, reports, mappings
    return sheet, matrices, reports, mappings


def map_features(name: str, omic: Omic, matrix: Matrix, resolver: Resolver | None) -> pd.DataFrame:
    """Each feature's molecule, or the reason that it has none. Without a resolver, none has a molecule."""
    if resolver:
        mapping = identify(matrix.features, omic, FAMILY_OF_OMIC[name], resolver, matrix.origin)
    else:
        labels = matrix.features[LABEL].to_list()
        mapping = pd.DataFrame({"position": range(len(labels)), "feature": labels}).assign(
            id=None, name=None, matched_by=None, reason=None, candidates=None
        )
    for lost, reason in ((_standards(omic, matrix), STANDARD), (_repeats(matrix), "repeats an earlier row")):
        rows = lost[mapping["position"].to_numpy()]
        mapping.loc[rows, mapping.columns.intersection(["id", "name", "matched_by"])] = None
        mapping.loc[rows, "reason"] = reason
    return mapping


def prepare_omic(
    name: str,
    omic: Omic,
    matrix: Matrix,
    mapping: pd.DataFrame,
    samples: Samples,
    sheet: SampleSheet,
    without: Collection[str],
) -> PreparedOmic:
    """Normalise one omic, design its contrasts, and flag the features whose tests will say little."""
    contrasts = [
        (samples.compared[fold(case)], samples.compared[fold(reference)]) for case, reference in samples.contrasts
    ]
    kept = ~matrix.samples["patient"].isin(without).to_numpy()
    used = replace(matrix, samples=matrix.samples[kept], values=matrix.values[kept]) if without else matrix
    standards, repeats = _standards(omic, matrix), _repeats(matrix)
    values, missing = to_log_scale(
        used.values,
        scale=omic.scale,
        normalise=omic.normalisation,
        impute=omic.impute,
        # A sequencer can count zero reads; a mass spectrometer's zero means that it saw nothing.
        zero_is_missing=name in ("protein", "metabolite") and omic.zeros != "measured",
        standards=standards,
    )
    values[:, repeats] = np.nan
    every: list[Contrast] = [*contrasts, *sheet.associations]
    designs = {contrast: design_contrast(values, used, sheet, contrast) for contrast in every}

    untestable = ~np.any([design.testable() for design in designs.values()], axis=0)
    flags = pd.Series(UNTESTABLE, range(len(standards))).where(untestable & ~standards & ~repeats)
    for pair in contrasts:
        for group, other in (pair, pair[::-1]):
            in_group, in_other = ((used.samples["group"] == each).to_numpy() for each in (group, other))
            flags[missing_mostly_in(missing, in_group, in_other)] = f"missing mostly in {group}"
    mapping = mapping.assign(omic=name, flag=mapping["position"].map(flags)).drop_duplicates()
    seen = ~missing.all(axis=0)
    return PreparedOmic(omic, matrix, mapping, values, float(missing[:, seen].mean()) if seen.any() else 1.0, designs)


def _standards(omic: Omic, matrix: Matrix) -> Flags:
    labels = matrix.features[LABEL].to_list()
    wanted, folded = set(map(fold, omic.internal_standards)), list(map(fold, labels))
    for standard in omic.internal_standards:
        if fold(standard) not in folded:
            raise InputError(
                f"{matrix.origin}: the internal standard '{standard}' is not a feature; {suggest(standard, labels)}"
            )
    return np.array([label in wanted for label in folded], bool)


def _repeats(matrix: Matrix) -> Flags:
    """Rows that were pasted twice. Others that share a name are separate measurements of one molecule."""
    labels = matrix.features[LABEL].to_numpy()
    repeats = np.zeros(len(labels), bool)
    for column in np.flatnonzero(labels[1:] == labels[:-1]) + 1:
        repeats[column] = np.array_equal(matrix.values[:, column], matrix.values[:, column - 1], equal_nan=True)
    return repeats
