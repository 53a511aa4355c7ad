"""The upstream causes that a run puts forward."""

import pandas as pd

from moda_models.sets.grades import FINDING, GRADED

UPSTREAM = "upstream"
_BEST = 10
MOST_KEPT = 50
_CLEARLY = 0.05


def leading_causes(causes: pd.DataFrame) -> pd.DataFrame:
    """The findings among the best ten of each contrast and role, unless their own amount clearly went the other way."""
    way = causes["direction"].map({"up": 1, "down": -1})
    is_contradicted = (causes["fdr"] < _CLEARLY) & (causes["log2_fold_change"] * way < 0)
    return causes[(causes["grade"] == FINDING) & (causes["rank"] <= _BEST) & ~is_contradicted]


def graded_part(causes: pd.DataFrame) -> pd.DataFrame:
    """The rows that go into the graph and the workbook, of the thousands that each contrast has."""
    return causes[causes["grade"].isin(GRADED) & (causes["rank"] <= MOST_KEPT)]
