"""The communities that a reader is shown. It is apart from their tests so that listing them needs no SciPy."""

import pandas as pd

ALWAYS_LISTED = 10


def leading(communities: pd.DataFrame) -> pd.DataFrame:
    """The disease-related communities, and the best ten whether significant or not."""
    return communities[communities["disease_related"].astype(bool) | (communities["rank"] <= ALWAYS_LISTED)]
