"""What is added to a published run: validations, knockout screens and stability trials.

Each notes in run.json where and when it was made. That lets two copies of a run be merged, and lets a follow-up
replace only its own author's answer to the same question.
"""

import re
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any, NamedTuple

import pandas as pd

from moda_graph.results.catalogue import RECORD
from moda_graph.results.record import RunRecord
from moda_graph.workspace.delimited import to_text
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.names import file_name


class Kind(NamedTuple):
    key: str  # in run.json, where each subject has its conditions
    words: str
    tables: tuple[str, ...]
    column: str | None  # names the subject in the tables; without one, the subject ends the tables' names
    question: tuple[str, ...]  # the conditions that make it another analysis, and not a repeat


VALIDATION = Kind(
    "validations",
    "validation",
    ("validation", "validation_molecules", "validation_curves", "validation_findings", "validation_survival"),
    "cohort",
    ("inputs", "match", "seeds"),
)
KNOCKOUT = Kind("knockouts", "knockout screen", ("knockouts",), "screen", ())
STABILITY = Kind("stability", "stability assessment", ("stability", "sensitivity"), None, ("resamples", "seeds"))
_KINDS = (VALIDATION, KNOCKOUT, STABILITY)
_EARLIER = re.compile(r" \(earlier \d+\)$")


@dataclass(frozen=True)
class FollowUp:
    """One cohort's validation, one target's screen, or one assessment of stability, whose subject is empty."""

    kind: Kind
    subject: str
    conditions: dict[str, Any]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    figure: bytes | None = None

    def __str__(self) -> str:
        return f"the {self.kind.words} '{self.subject}'" if self.kind.column else f"the {self.kind.words}{self.subject}"

    @property
    def first_subject(self) -> str:
        """Its subject before any later follow-up took that name."""
        return _EARLIER.sub("", self.subject)

    @property
    def made_at(self) -> str:
        return str(self.conditions.get("made_at", ""))

    def is_by(self, author: str | None) -> bool:
        return author is not None and self.conditions.get("author") == author

    def is_copy_of(self, other: FollowUp) -> bool:
        """Those of format 1 note no time, and are known by their rows."""
        if (self.kind, self.first_subject, self.made_at) != (other.kind, other.first_subject, other.made_at):
            return False
        return bool(self.made_at) or self._rows() == other._rows()

    def repeats(self, other: FollowUp) -> bool:
        """Whether the same author asked the same question of the same graph."""
        same = ("graph_fingerprint", *self.kind.question)
        return self.is_by(other.conditions.get("author")) and all(
            self.conditions.get(key) == other.conditions.get(key) for key in same
        )

    def _rows(self) -> list[str]:
        tables = (table.drop(columns=self.kind.column or []) for table in self.tables.values() if len(table))
        return [to_text(table.dropna(axis="columns", how="all").round(9)) for table in tables]


def figure_name(cohort: str) -> str:
    """The file of a validation's Kaplan-Meier plots, or else its ROC and calibration plots."""
    return f"validation-{file_name(cohort)}.svg"


def follow_up_files(record: RunRecord) -> list[str]:
    """The only files that must be read to know a run's follow-ups."""
    beginnings = tuple(table for kind in _KINDS for table in kind.tables)
    return [RECORD, *(file for file in record.files if file.startswith(beginnings))]


def follow_ups(run: RunFiles) -> list[FollowUp]:
    """All that the run holds."""
    return [each for kind in _KINDS for each in _of_kind(run, kind)]


def lost_with(earlier: RunFiles, replacement: RunFiles | None) -> list[FollowUp]:
    """The follow-ups of a run that its replacement lacks."""
    kept = follow_ups(replacement) if replacement else []
    return [each for each in follow_ups(earlier) if not any(map(each.is_copy_of, kept))]


def add(run: RunFiles, new: FollowUp) -> str | None:
    """Add a follow-up. Of two with one subject the later has the name; gives a note on what became of the other."""
    others = {each.subject: each for each in _of_kind(run, new.kind)}
    if new.subject not in others:
        _put(run, new)
        return None
    earlier, later = sorted((others[new.subject], new), key=lambda each: each.made_at)
    _put(run, later)
    if later.repeats(earlier):
        return f"This replaces your earlier result of {earlier}."
    names = (f"{earlier.first_subject} (earlier {number})" for number in count(1))
    _put(run, kept := replace(earlier, subject=next(name for name in names if name not in others)))
    return f"An earlier result, from another graph, workspace or request, is kept as {kept}."


def merge(run: RunFiles, other: RunFiles) -> None:
    """Add what another copy of the same run has, and this one lacks."""
    for each in lost_with(other, run):
        add(run, each)


def _of_kind(run: RunFiles, kind: Kind) -> list[FollowUp]:
    subjects = dict(getattr(run.record, kind.key))
    if kind.column is None:
        if run.has_table(kind.tables[0]):
            subjects.setdefault("", {})
        return [FollowUp(kind, name, conditions, _tables(run, kind, name)) for name, conditions in subjects.items()]
    tables = _tables(run, kind, "")
    return [
        FollowUp(
            kind,
            subject,
            conditions,
            {name: table[table[kind.column] == subject] for name, table in tables.items()},
            run.contents.get(figure_name(subject)) if kind is VALIDATION else None,
        )
        for subject, conditions in subjects.items()
    ]


def _tables(run: RunFiles, kind: Kind, ending: str) -> dict[str, pd.DataFrame]:
    return {name: run.table(name + ending) for name in kind.tables if run.has_table(name + ending)}


def _put(run: RunFiles, follow_up: FollowUp) -> None:
    kind, subject = follow_up.kind, follow_up.subject
    # An earlier answer may have had other tables.
    emptied = {name: pd.DataFrame() for name in kind.tables if kind.column and run.has_table(name)}
    for name, table in (emptied | follow_up.tables).items():
        if kind.column:
            run.replace_rows(name, kind.column, [subject], table.assign(**{kind.column: subject}))
        else:
            run.put_table(name + subject, table)
    if follow_up.figure:
        run.contents[figure_name(subject)] = follow_up.figure
    getattr(run.record, kind.key)[subject] = follow_up.conditions
