"""The hubs that the model has no part in choosing: measured molecules, and upstream causes."""

import pandas as pd

from moda_graph.results.causes import leading_causes
from moda_loaders.schema import family_of_id
from moda_models.communities.hubs import giving_hubs, take_turns
from moda_models.communities.settings import CommunitySettings

_OTHERS_SHARE = 0.25  # of the places for hubs: for causes, and then for hidden molecules
_CAUSES_SHARE = 0.6  # of those, at most


def hub_communities(communities: pd.DataFrame) -> pd.DataFrame:
    """The communities that give hubs."""
    leaders = pd.Index(communities["leading"].explode().dropna().unique(), dtype=object)
    return giving_hubs(communities, leaders.to_series().map(family_of_id))


def measured_hubs(communities: pd.DataFrame, settings: CommunitySettings) -> pd.DataFrame:
    """`id` and `community`, best first."""
    places = settings.max_hubs - other_places(settings)
    return take_turns(hub_communities(communities), "leading", places)


def other_places(settings: CommunitySettings) -> int:
    return int(settings.max_hubs * _OTHERS_SHARE)


def upstream_hubs(causes: pd.DataFrame, settings: CommunitySettings) -> pd.DataFrame:
    """The leading rows of upstream.tsv. They lie by rank, so contrasts and roles take turns."""
    return leading_causes(causes).drop_duplicates("id").head(round(other_places(settings) * _CAUSES_SHARE))
