"""The few molecules that stand for a study's communities."""

import pandas as pd

from moda_models.sets.grades import CHANGED, FINDING

_STANDING_IN = 5
# A community's second hub comes when the community that ranks four times as low gets its first.
_PRICE_OF_ANOTHER = 3


def giving_hubs(communities: pd.DataFrame, families: pd.Series[str]) -> pd.DataFrame:
    """The findings; and for a family of molecules that leads none of them, the best communities that `changed`.

    `families` gives each `leading` molecule's family, by its id.
    """
    findings = communities[communities["grade"] == FINDING]
    covered = set(findings["leading"].explode().dropna().map(families))
    is_needed = communities["leading"].map(lambda ids: any(families[each] not in covered for each in ids))
    changed = communities[(communities["grade"] == CHANGED) & is_needed.astype(bool)]
    return pd.concat([findings, changed.groupby("family").head(_STANDING_IN)])


def take_turns(communities: pd.DataFrame, column: str, limit: int) -> pd.DataFrame:
    """At most `limit` of the ids that the `column` lists, best first, as `id` beside the `community` that gave it.

    Each contrast and family has its own queue of communities, so that all of them are heard early.
    """
    queue = communities.groupby(["contrast", "family"], dropna=False).cumcount() + 1
    offers = communities[["community"]].assign(id=communities[column], queue=queue).explode("id").dropna(subset="id")
    turn = offers["queue"] * (1 + _PRICE_OF_ANOTHER * offers.groupby("community").cumcount())
    offers = offers.assign(turn=turn).sort_values(["turn", "community"], kind="stable")
    return offers.drop_duplicates("id").head(limit)[["id", "community"]].reset_index(drop=True)
