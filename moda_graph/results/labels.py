"""What a molecule is called in front of people."""

from collections.abc import Iterable, Sequence

import pandas as pd

_NAMED = 3


def labels_of(molecules: pd.DataFrame) -> pd.Series[str]:
    """The name of a metabolite or an enzyme activity, whose symbol is only an id; and any other molecule's symbol."""
    is_named = molecules["kind"].isin(["metabolite", "enzyme"]) & molecules["name"].notna()
    return molecules["symbol"].mask(is_named, molecules["name"]).fillna(molecules["id"])


def in_list(labels: Iterable[str]) -> list[str]:
    """The labels as a table's cell can hold them, where a semicolon would part one in two."""
    return [label.replace(";", ",") for label in labels]


def led_by(labels: Sequence[str]) -> str:
    """A name for a community that no known term describes."""
    first = ", ".join(labels[:_NAMED])
    return f"{first} and {len(labels) - _NAMED} more" if len(labels) > _NAMED else first
