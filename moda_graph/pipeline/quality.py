"""Quality control of an omic's samples and values: what is put right, what stops a run, and what is only named."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from moda_graph.results.record import OmicQuality
from moda_graph.views.phrases import sample_count
from moda_loaders.errors import InputError, some_of
from moda_loaders.grid import fold
from moda_loaders.omics.associations import Association
from moda_loaders.omics.matrix import Matrix, read_omics
from moda_loaders.omics.samples import SampleSheet
from moda_loaders.omics.study_file import Omic, Samples
from moda_models.arrays import Flags, Integers
from moda_models.importance.design import LEAST_PER_GROUP
from moda_models.quality import failures
from moda_models.quality.likeness import like_the_other_group
from moda_models.quality.loading import global_shift, is_unevenly_loaded, without_offsets
from moda_models.quality.profiles import Profiles
from moda_models.quality.zeros import zeros_are_missing

_SHALLOW = f"under {failures.LEAST_DEPTH:.0%} of the usual number of reads"
_EMPTY = f"under {failures.LEAST_DETECTED:.0%} of the usual number of values"
_OUTLYING = f"over {failures.FARTHEST:g} times the usual distance from every group"
_NAMES_SHOWN = 20
_MOST_WEIGHT, _TIMES_USUAL_WEIGHT = 0.25, 12
_EVENTS_A_TERM = 10


@dataclass(frozen=True)
class Finding:
    """What was seen and done, in words that name no sample; the `samples`; and how to decide otherwise."""

    text: str
    remedy: str
    samples: tuple[str, ...] = ()

    @property
    def note(self) -> str:
        """For the terminal."""
        names = f": {some_of(self.samples, _NAMES_SHOWN)}" if self.samples else ""
        return f"{self.text}{names}. {self.remedy}"

    @property
    def caveat(self) -> str:
        """For a run's record, which others may read."""
        return f"{self.text}. {'`moda check` says which.' if self.samples else self.remedy}"


@dataclass
class Quality:
    """What quality control did to one omic."""

    omic: str
    findings: list[Finding] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)  # the cause, by sample
    kept: int = 0  # samples that failed, and that the study file keeps
    zeros_as_missing: int = 0
    levelled: bool = False
    like_other_group: set[str] = field(default_factory=set)

    def add(self, text: str, remedy: str, samples: tuple[str, ...] = ()) -> None:
        self.findings.append(Finding(f"{self.omic}: {text}", remedy, samples))

    def record(self) -> OmicQuality:
        """For run.json, without any sample's name."""
        return OmicQuality(
            left_out=Counter(self.left_out.values()),
            kept=self.kept,
            zeros_as_missing=self.zeros_as_missing,
            levelled=self.levelled,
            like_other_group=len(self.like_other_group),
        )


def read_controlled(
    samples: Samples, omics: Mapping[str, Omic]
) -> tuple[SampleSheet, dict[str, Matrix], dict[str, Quality]]:
    """As `read_omics`, with each matrix put right. Whatever analyses a study's values reads them here."""
    sheet, matrices = read_omics(samples, omics)
    reports = {}
    for name in matrices:
        matrices[name], reports[name] = control_quality(name, omics[name], matrices[name], samples)
    return sheet, matrices, reports


def control_quality(name: str, omic: Omic, matrix: Matrix, samples: Samples) -> tuple[Matrix, Quality]:
    """The matrix on its own scale, without failed samples, false zeros or loading offsets; and what was done."""
    quality = Quality(name)
    profiles = Profiles.of(matrix.values, omic.scale)
    # First, since a failed sample's zeros and level would mislead the other checks.
    if (failed := _failed_samples(matrix, profiles, omic, samples, quality)).any():
        matrix = replace(matrix, samples=matrix.samples[~failed], values=matrix.values[~failed])
        profiles = Profiles.of(matrix.values, omic.scale)
    matrix = _without_false_zeros(matrix, omic, quality)
    if omic.scale in ("log2", "log10", "log_ratio") and omic.normalise is None:
        matrix = _levelled(matrix, profiles, omic, samples, quality)
    _name_lookalikes(matrix, profiles, samples, quality)
    return matrix, quality


def all_findings(sheet: SampleSheet, reports: Iterable[Quality | None]) -> list[Finding]:
    """What was decided about the sample table, and then about each omic."""
    findings = []
    if sheet.excluded:
        text = f"The study file leaves out {sample_count(len(sheet.excluded))}"
        findings.append(Finding(text, "See samples.exclude.", sheet.excluded))
    if sheet.without_patient:
        text = f"The patient is unknown for {sample_count(len(sheet.without_patient))}, taken as unpaired"
        findings.append(Finding(text, "samples.no_patient lists the labels that mean this.", sheet.without_patient))
    findings += [finding for each in sheet.associations for finding in _of_association(each, sheet)]
    for name in sheet.coded:
        text = f"The numbers in '{name}' look like codes, so it was adjusted for as a factor"
        findings.append(Finding(text, f'If they are amounts, add slopes = ["{name}"] to [samples].'))
    return findings + [finding for report in reports if report for finding in report.findings]


def _of_association(association: Association, sheet: SampleSheet) -> Iterator[Finding]:
    if association.lacking:
        text = f"'{association.name}' leaves out {sample_count(len(association.lacking))} without a value"
        yield Finding(text, "Fill in the sample table to use them.", association.lacking)
    if association.events is None:
        weights = (association.amounts - association.amounts.mean()) ** 2
        if (share := weights.max() / (weights.sum() or 1)) > max(_MOST_WEIGHT, _TIMES_USUAL_WEIGHT / len(weights)):
            text = f"One sample has {share:.0%} of the variance in '{association.column}', and may decide its tests"
            sample = sheet.samples["id"][weights.index].iloc[weights.argmax()]
            yield Finding(text, "Check that value; a skewed trait is better given as its logarithm.", (sample,))
        return
    events = sheet.samples["patient"][association.events.index[association.events]].nunique()
    terms = 1 + sum(columns.shape[1] for columns in sheet.covariates.values())
    if events < _EVENTS_A_TERM * terms:
        text = f"Survival has {events} events, where {_EVENTS_A_TERM * terms} are advised, so hazard ratios are rough"
        yield Finding(text, f"Cox's model wants {_EVENTS_A_TERM} for the molecule and for each term of the covariates.")


def _failed_samples(matrix: Matrix, profiles: Profiles, omic: Omic, samples: Samples, quality: Quality) -> Flags:
    groups, patients = _numbered(matrix, "group"), _numbered(matrix, "patient")
    causes = np.full(len(groups), "", object)
    causes[failures.too_empty(profiles, groups)] = _EMPTY
    if omic.scale == "counts":
        causes[failures.too_shallow(profiles, groups)] = _SHALLOW
    if (sound := causes == "").any():
        is_outlier = failures.outlying(profiles.only(sound), groups[sound], patients[sound])
        causes[np.flatnonzero(sound)[is_outlier]] = _OUTLYING

    is_kept = np.array([samples.keeps(sample) for sample in matrix.samples["id"]], bool)
    if (overruled := (causes != "") & is_kept).any():
        quality.kept = int(overruled.sum())
        text = f"the study file keeps {sample_count(quality.kept)} that failed quality control"
        quality.add(text, "See samples.keep.", _names(matrix, overruled))
    failed: Flags = (causes != "") & ~is_kept
    _require_enough_left(matrix, failed, causes)
    for cause in dict.fromkeys(causes[failed]):
        names = _names(matrix, failed & (causes == cause))
        quality.left_out |= dict.fromkeys(names, cause)
        remedy = f'To overrule, add keep = ["{names[0]}"] to [samples].'
        quality.add(f"left out {sample_count(len(names))} with {cause}", remedy, names)
    return failed


def _require_enough_left(matrix: Matrix, failed: Flags, causes: Any) -> None:
    for group in matrix.samples["group"][failed].unique():
        in_group = (matrix.samples["group"] == group).to_numpy()
        lost = failed & in_group
        if 2 * lost.sum() > in_group.sum() or (in_group & ~failed).sum() < LEAST_PER_GROUP:
            raise InputError(
                f"{matrix.origin}: {lost.sum()} of the {in_group.sum()} samples of '{group}' failed quality control, "
                f"which leaves too few to trust: {some_of(_names(matrix, lost), _NAMES_SHOWN)}, with "
                f"{' or '.join(dict.fromkeys(causes[lost]))}. Check their values; then list each in samples.keep to "
                "use it, or in samples.exclude to go on without it."
            )


def _without_false_zeros(matrix: Matrix, omic: Omic, quality: Quality) -> Matrix:
    are_missing = omic.zeros == "missing"
    if omic.zeros is None and omic.scale in ("log2", "log10"):
        can_be_silent = quality.omic in ("mrna", "mirna")
        groups = _numbered(matrix, "group")
        are_missing = zeros_are_missing(matrix.values, omic.scale, groups, can_be_silent=can_be_silent)
    if not are_missing or not (is_zero := matrix.values == 0).any():
        return matrix
    quality.zeros_as_missing = int(is_zero.sum())
    why = "as the study file says" if omic.zeros else "since the measured values lie far from zero"
    quality.add(
        f"zeros were taken as missing ({is_zero.mean():.1%} of the values), {why}",
        f'If they are measurements, set zeros = "measured" in [omics.{quality.omic}].',
    )
    return replace(matrix, values=np.where(is_zero, np.nan, matrix.values))


def _levelled(matrix: Matrix, profiles: Profiles, omic: Omic, samples: Samples, quality: Quality) -> Matrix:
    seen, uniform = [], []
    for case, reference in samples.contrasts:
        if shift := global_shift(profiles, _in_group(matrix, case), _in_group(matrix, reference)):
            side = "higher" if shift.size > 0 else "lower"
            seen.append(f"the typical feature is {abs(shift.size):.2f} log2 units {side} in {case} than in {reference}")
            uniform += seen[-1:] if shift.is_uniform else []
    if uniform:
        cause = f"{uniform[0]}, and the rest move with it"
    elif is_unevenly_loaded(profiles, _numbered(matrix, "group")):
        cause = "whole samples lie higher or lower than others of their group"
    else:
        for text in seen:
            quality.add(
                f"{text}. The features move by unlike amounts, so this was taken as biology and left in",
                f'If the samples were loaded unequally, set normalise = "quotient" in [omics.{quality.omic}].',
            )
        return matrix
    quality.levelled = True
    quality.add(
        f"{cause}. This was taken as unequal loading, and the samples were normalised by the median quotient",
        f'If the shift is real, set normalise = "none" in [omics.{quality.omic}].',
    )
    return replace(matrix, values=without_offsets(matrix.values, profiles, omic.scale))


def _name_lookalikes(matrix: Matrix, profiles: Profiles, samples: Samples, quality: Quality) -> None:
    for contrast in samples.contrasts:
        is_case = _in_group(matrix, contrast[0])
        compared = is_case | _in_group(matrix, contrast[1])
        found = np.zeros(len(compared), bool)
        found[compared] = like_the_other_group(profiles.only(compared), is_case[compared])
        for own, other in (contrast, contrast[::-1]):
            if names := _names(matrix, found & _in_group(matrix, own)):
                quality.like_other_group.update(names)
                quality.add(
                    f"{sample_count(len(names))} labelled {own} look{'s' if len(names) == 1 else ''} like {other}, and "
                    f"stayed in {own}",
                    "Check the labels; correct the sample table, or list a sample in samples.exclude.",
                    names,
                )


def _numbered(matrix: Matrix, column: str) -> Integers:
    return np.asarray(pd.factorize(matrix.samples[column])[0], np.int64)


def _in_group(matrix: Matrix, group: str) -> Flags:
    return np.array([fold(own) == fold(group) for own in matrix.samples["group"]], bool)


def _names(matrix: Matrix, chosen: Flags) -> tuple[str, ...]:
    return tuple(matrix.samples["id"][chosen])
