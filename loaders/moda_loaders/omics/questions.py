"""What `moda init` could not tell from the data, and the refusal of a study file that still leaves it open."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from moda_loaders.errors import InputError

# In a study file, `choose.scale = "..."` is a question that is open until its section has a `scale`.
CHOOSE = "choose"
# A table of unknown omic stands in an `undecided` section, until the heading of another is put above its settings.
UNDECIDED = "undecided"
UNUSED = "unused"
_ANSWERED_BY = {"group": {"group", "groups"}, "pair": {"pair", "pair_pattern"}, "outcome": {"trait", "survival"}}


def printable(text: str) -> str:
    """The text with line breaks and control characters spelled out, so that it stays within a comment or a prompt."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


@dataclass
class Choice:
    """One answer: the setting that it makes, and what that means in plain words."""

    setting: str
    value: Any
    meaning: str

    def __post_init__(self) -> None:
        self.meaning = printable(self.meaning)


@dataclass
class Question:
    """A doubt about one `topic`: omic, group, contrasts, outcome, pair, values or scale. The likeliest is first."""

    topic: str
    text: str
    choices: tuple[Choice, ...]

    def __post_init__(self) -> None:
        self.text = printable(self.text)


# Gives one of the question's choices, or None to leave it open.
Ask = Callable[[Question], Choice | None]


def without_questions(values: Mapping[str, Any], origin: Path) -> dict[str, Any]:
    """A study file's tables without its questions, every one of which must have been answered."""
    tables = {name: table for name, table in values.items() if name.lower() != UNUSED}
    if questions := _open_questions(tables):
        raise InputError(
            f"{origin}: it cannot run until you choose. Open it, and under each of these questions remove the # from "
            "one line:" + "".join(f"\n- {question}" for question in questions)
        )
    return {name: _without_choose(table) for name, table in tables.items() if name.lower() != UNDECIDED}


def _open_questions(table: Any) -> list[str]:
    if not isinstance(table, Mapping):
        return []
    settings = {key.lower() for key in table} - {CHOOSE}
    found = []
    for key, value in table.items():
        if not _holds_questions(key, value):
            found += _open_questions(value)
            continue
        for topic, text in value.items():
            is_open = bool(settings) if topic == "omic" else not settings & _ANSWERED_BY.get(topic, {topic})
            if is_open:
                found.append(f"{topic}: {text}")
    return found


def _without_choose(table: Any) -> Any:
    if not isinstance(table, Mapping):
        return table
    return {key: _without_choose(value) for key, value in table.items() if not _holds_questions(key, value)}


def _holds_questions(key: str, value: Any) -> bool:
    return key.lower() == CHOOSE and isinstance(value, Mapping)
