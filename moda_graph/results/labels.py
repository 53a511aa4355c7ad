"""What a molecule is called in front of people."""

import pandas as pd


def labels_of(molecules: pd.DataFrame) -> "pd.Series[str]":
    """A metabolite's name, since its symbol is only an id, and any other molecule's symbol."""
    return molecules["symbol"].mask(molecules["kind"] == "metabolite", molecules["name"]).fillna(molecules["id"])
