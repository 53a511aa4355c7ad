"""Which samples come from one patient."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from moda_loaders.errors import some_of
from moda_loaders.grid import fold
from moda_loaders.omics.guessing.groups import Attributes, Grouping, is_known
from moda_loaders.omics.guessing.words import is_background_heading, is_patient_heading
from moda_loaders.omics.questions import Ask, Choice, Question

_LEAST_PATIENTS = 3
_TCGA_PATIENT = r"^TCGA.{8}"
_TCGA_SAMPLE = r"TCGA\W\w\w\W\w{4}\W\d\d"
_NAMED_PATIENT = r"(?i)(?<![a-z])(?:p|pt|pat|patient|subject|donor)[ _.-]?\d+"
# As in 11T and 11N. A number at the end, as in ctl1 and dis1, only counts replicates.
_LEADING_NUMBER = r"^[A-Za-z]*\d+(?=[ _.-]*[A-Za-z])"
_UNPAIRED = Choice("pair", "", "none: each sample is from another patient")


def choose_pairs(attributes: Attributes, groupings: Sequence[Grouping], ask: Ask) -> dict[str, Any]:
    """The setting that gives each sample's patient, if any samples share one."""
    samples = list(groupings[0].labels)
    chosen = groupings[0].heading
    named = {
        heading: labels
        for heading, labels in attributes.items()
        if heading != chosen and is_patient_heading(heading) and _names_people(heading, labels)
    }
    if named:
        # A column of patients in which none is repeated says that there are no pairs.
        repeated = {heading: labels for heading, labels in named.items() if _has_repeats(labels)}
        distinct = {
            frozenset(map(frozenset, _patients(labels))): heading for heading, labels in reversed(repeated.items())
        }
        if len(distinct) <= 1:
            return {"pair": next(iter(distinct.values()), None)}
        choices = [_column_choice(heading, labels) for heading, labels in repeated.items()]
    elif all(re.match(_TCGA_SAMPLE, sample) for sample in samples):
        return {"pair_pattern": _TCGA_PATIENT} if _has_repeats(_matches(_TCGA_PATIENT, samples)) else {}
    elif _pairs_up(_matches(_NAMED_PATIENT, samples), groupings):
        return {"pair_pattern": _NAMED_PATIENT}
    else:
        choices = [
            _column_choice(heading, labels)
            for heading, labels in attributes.items()
            if heading and not is_background_heading(heading) and _pairs_up(labels, groupings)
        ]
        if _pairs_up(starts := _matches(_LEADING_NUMBER, samples), groupings):
            example = next(each for each in _patients(starts) if len(each) > 1)
            choices.append(Choice("pair_pattern", _LEADING_NUMBER, f"the start of the name, as in {some_of(example)}"))
    if not choices:
        return {}
    listed = " or ".join(f"'{each.value}'" if each.setting == "pair" else each.meaning for each in choices)
    question = Question(
        "pair", f"Is each sample's patient given by {listed}, or are there no pairs?", (*choices, _UNPAIRED)
    )
    answer = ask(question)
    return {answer.setting: answer.value or None} if answer else {"pair": question}


def _patients(labels: Mapping[str, str]) -> list[list[str]]:
    """The samples of each label."""
    samples = defaultdict(list)
    for sample, label in labels.items():
        if is_known(label):
            samples[fold(label)].append(sample)
    return list(samples.values())


def _names_people(heading: str, labels: Mapping[str, str]) -> bool:
    grouping = Grouping(labels, heading)
    return len(grouping.members) > 1 and (not grouping.is_usable or grouping.is_of_patients)


def _has_repeats(labels: Mapping[str, str]) -> bool:
    return any(len(samples) > 1 for samples in _patients(labels))


def _matches(pattern: str, samples: Sequence[str]) -> dict[str, str]:
    return {sample: found[0] for sample in samples if (found := re.search(pattern, sample))}


def _pairs_up(labels: Mapping[str, str], groupings: Sequence[Grouping]) -> bool:
    """Whether, as with patients, a label seldom recurs within a group and often does across groups."""
    patients = _patients(labels)
    for grouping in groupings:
        groups = [[grouping.labels.get(sample) for sample in samples] for samples in patients]
        paired = sum(len(set(each)) == len(each) > 1 for each in groups)
        recurring = sum(len(set(each)) < len(each) for each in groups)
        smallest_group = min(len(grouping.members[level]) for level in grouping.levels)
        if paired >= max(_LEAST_PATIENTS, smallest_group / 2, 5 * recurring):
            return True
    return False


def _column_choice(heading: str, labels: Mapping[str, str]) -> Choice:
    sizes = [len(samples) for samples in _patients(labels)]
    return Choice("pair", heading, f"{heading}: {len(sizes)} patients with {sum(sizes)} samples")
