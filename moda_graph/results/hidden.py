"""The part of hidden.tsv that goes into the graph and the workbook, which tens of thousands of rows would slow."""

import pandas as pd

from moda_models.skill.states import ABOVE_CHANCE

MOST_KEPT = 500
PART_IN_WORDS = f"the {MOST_KEPT} best scores of each contrast and omic, among the predictions with skill above chance"


def leading_part(hidden: pd.DataFrame, each: int = MOST_KEPT) -> pd.DataFrame:
    """In the table's order, which is that of the scores."""
    return hidden[hidden["skill"].isin(ABOVE_CHANCE)].groupby(["contrast", "omic"], dropna=False).head(each)
