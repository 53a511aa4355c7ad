"""Which of the things known about the samples are the groups, and which groups to compare."""

import glob
import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Any

from moda_loaders.errors import some_of
from moda_loaders.grid import MISSING, fold
from moda_loaders.omics.guessing.reference import is_yes_or_no, reference_of
from moda_loaders.omics.guessing.words import (
    is_background_heading,
    is_design_heading,
    is_group_heading,
    is_patient_heading,
    words,
    words_as_written,
)
from moda_loaders.omics.questions import Ask, Choice, Question

# Each heading's value for each sample. A row without a label has the heading "".
Attributes = dict[str, dict[str, str]]

_MOST_GROUPS = 6
_MOST_GROUPS_IF_HEADED_SO = 20
_MOST_CHOICES = 8
_UNKNOWN = {*MISSING, "unknown", "not_reported", "not_available", "?"} - {"none", "nd"}
_NO_SPECIMEN = re.compile(r"(pooled_?|pool_?)?qc(_?(pool|sample))?|pool(ed)?|blanks?")
_BACKGROUND_LEVELS = re.compile(r"m|f|male|female|m[ae]n|wom[ae]n|(batch|plate|run|lane|rep(licate)?|site)[_-]?\w{1,2}")
_NUMBER_IN_NAME = r"\d+"


@dataclass(frozen=True)
class Grouping:
    """One way of putting the samples in groups: by the row or column with this `heading`, or by `patterns` that
    their names match, or with neither, by their files."""

    labels: Mapping[str, str]
    heading: str | None = None
    patterns: Mapping[str, str] | None = None
    is_disputed: bool = False  # whether something else in the data contradicts the labels

    @cached_property
    def members(self) -> dict[str, list[str]]:
        """The samples of each group. As in a run, letter case makes no other group."""
        spellings: dict[str, str] = {}
        members = defaultdict(list)
        for sample, label in self.labels.items():
            if is_known(label) and not _NO_SPECIMEN.fullmatch(fold(label)):
                members[spellings.setdefault(fold(label), label)].append(sample)
        return dict(sorted(members.items()))

    @cached_property
    def levels(self) -> list[str]:
        """The groups that have more than one sample."""
        return [level for level, samples in self.members.items() if len(samples) > 1]

    @cached_property
    def reference(self) -> str | None:
        return None if self.is_disputed else reference_of(self.levels, self.heading or "")

    @property
    def is_usable(self) -> bool:
        """Whether there are a few groups, as against one, or a measurement that has ties."""
        most = _MOST_GROUPS_IF_HEADED_SO if is_group_heading(self.heading or "") else _MOST_GROUPS
        singles = len(self.members) - len(self.levels)
        return 1 < len(self.levels) <= most and singles <= len(self.levels)

    @property
    def is_background(self) -> bool:
        """Whether these are sexes, batches, patients or the like."""
        are_background = all(_BACKGROUND_LEVELS.fullmatch(fold(level)) for level in self.levels)
        return are_background or is_background_heading(self.heading or "") or self.is_of_patients

    @property
    def is_of_patients(self) -> bool:
        """A column headed `subject` or `case` names people, unless it says which of them are the cases."""
        return is_patient_heading(self.heading or "") and self.reference is None

    @property
    def names_its_reference(self) -> bool:
        """Whether the labels alone show a comparison. Any fact about the samples can be a yes or a no."""
        return self.reference is not None and not is_yes_or_no(self.levels)

    def contrasts(self, reference: str) -> list[list[str]]:
        return [[level, reference] for level in self.levels if level != reference]


def is_known(label: str) -> bool:
    return fold(label) not in _UNKNOWN


def groupings_in(attributes: Attributes) -> list[Grouping]:
    """The attributes that could be groups, the likeliest first."""
    groupings = (Grouping(labels, heading) for heading, labels in attributes.items())
    return sorted(
        (each for each in groupings if each.is_usable),
        key=lambda each: (
            each.is_background,
            not is_group_heading(each.heading or ""),
            not each.names_its_reference,
            not is_design_heading(each.heading or ""),
            not {"sex", "gender"}.intersection(words(each.heading or "")),
        ),
    )


def grouping_by_names(samples: Sequence[str]) -> Grouping | None:
    """Groups that the names give, as in ctl1 and dis1, or P01-tumour and P01-normal."""
    if not samples:
        return None
    shapes: tuple[Callable[[str], str], ...] = (
        lambda name: re.sub(_NUMBER_IN_NAME, "[0-9]*", glob.escape(name)),
        lambda name: re.sub(f"{_NUMBER_IN_NAME}.*", "[0-9]*", glob.escape(name)),
    )
    for shape_of in shapes:
        shape_words = {shape: words_as_written(shape.replace("[0-9]", "")) for shape in map(shape_of, samples)}
        shared = set.intersection(*map(set, shape_words.values()))
        label_of = {shape: " ".join(word for word in own if word not in shared) for shape, own in shape_words.items()}
        patterns = {label: shape for shape, label in label_of.items()}
        grouping = Grouping({sample: label_of[shape_of(sample)] for sample in samples}, patterns=patterns)
        is_exact = all(sum(fnmatchcase(fold(name), fold(shape)) for shape in label_of) == 1 for name in samples)
        if is_exact and len(patterns) == len(label_of) and "" not in patterns and grouping.is_usable:
            return grouping
    return None


def choose_groups(groupings: Sequence[Grouping], ask: Ask) -> tuple[dict[str, Any], Sequence[Grouping]]:
    """The settings for group and contrasts, and the groupings that are still possible after any answers."""
    settings: dict[str, Any] = {}
    if evident := _evident(groupings):
        groupings = [evident]
    else:
        groupings = groupings[:_MOST_CHOICES]
        choices = tuple(map(_as_choice, groupings))
        listed = some_of((each.heading or _described(each) for each in groupings), _MOST_CHOICES)
        question = Question("group", f"Which gives the groups to compare: {listed}?", choices)
        if answer := ask(question):
            groupings = [groupings[choices.index(answer)]]
        else:
            return {"group": question, "contrasts": _contrasts_for_any(groupings)}, groupings

    (grouping,) = groupings
    if grouping.heading or grouping.patterns:
        settings[_as_choice(grouping).setting] = _as_choice(grouping).value
    if grouping.reference:
        return settings | {"contrasts": grouping.contrasts(grouping.reference)}, groupings
    text = f"Which group is the reference that the others are compared with: {some_of(grouping.levels, _MOST_CHOICES)}?"
    question = Question("contrasts", text, tuple(_contrast_choices(grouping)))
    answer = ask(question)
    return settings | {"contrasts": answer.value if answer else question}, groupings


def _evident(groupings: Sequence[Grouping]) -> Grouping | None:
    """The grouping that nothing competes with."""
    first = groupings[0]
    if first.heading is None:
        return first
    if first.is_background:
        return None
    others = [each for each in groupings[1:] if not each.is_background and not _splits_alike(each, first)]
    if is_group_heading(first.heading):
        # `group` is sometimes a cage or a cluster, and DESeq2's users call their groups `condition`.
        rivals = [
            each
            for each in others
            if words(each.heading or "") == ["condition"]
            or (each.names_its_reference and not first.names_its_reference)
        ]
    elif first.names_its_reference and is_design_heading(first.heading):
        rivals = [each for each in others if each.names_its_reference or is_design_heading(each.heading or "")]
    elif first.names_its_reference or is_design_heading(first.heading) or len(groupings) == 1:
        rivals = others
    else:
        return None
    if rivals:
        return None
    # Labels such as tumour and normal say more than 1 and 2 for the same groups.
    in_words = (each for each in groupings if each.names_its_reference and _splits_alike(each, first))
    return first if first.reference else next(in_words, first)


def _splits_alike(one: Grouping, other: Grouping) -> bool:
    """Whether both make the same groups, with no disagreement on the reference."""
    if set(map(frozenset, one.members.values())) != set(map(frozenset, other.members.values())):
        return False
    if one.reference and other.reference and one.names_its_reference:
        return one.members[one.reference] == other.members[other.reference]
    return True


def _described(grouping: Grouping) -> str:
    return ", ".join(f"{level} ({len(grouping.members[level])})" for level in grouping.levels)


def _as_choice(grouping: Grouping) -> Choice:
    if grouping.patterns:
        return Choice("groups", dict(grouping.patterns), f"the samples' names: {_described(grouping)}")
    return Choice("group", grouping.heading, f"{grouping.heading or 'unlabelled'}: {_described(grouping)}")


def _contrast_choices(grouping: Grouping, prefix: str = "") -> list[Choice]:
    choices = []
    for reference in sorted(grouping.levels, key=lambda level: level != grouping.reference):
        cases = ", ".join(level for level in grouping.levels if level != reference)
        choices.append(Choice("contrasts", grouping.contrasts(reference), f"{prefix}{cases} against {reference}"))
    return choices


def _contrasts_for_any(groupings: Sequence[Grouping]) -> Question:
    choices = []
    for grouping in groupings:
        own = _contrast_choices(grouping, f"for {grouping.heading or 'the unlabelled groups'}: ")
        choices += own[:1] if grouping.names_its_reference else own
    return Question("contrasts", "For the groups that you chose, which is the reference?", tuple(choices))
