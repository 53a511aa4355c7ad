"""The upstream causes that a run puts forward."""

import pandas as pd

from moda_models.sets.grades import FINDING

UPSTREAM = "upstream"
_BEST = 10


def leading_causes(causes: pd.DataFrame) -> pd.DataFrame:
    """The findings among the best ten of each contrast and role."""
    return causes[(causes["grade"] == FINDING) & (causes["rank"] <= _BEST)]
