"""The hubs among the measured molecules. The model has no part in choosing them."""

import pandas as pd

from moda_loaders.schema import family_of_id
from moda_models.communities.hubs import giving_hubs, take_turns
from moda_models.communities.settings import CommunitySettings

HIDDEN_SHARE = 0.25  # of the places for hubs


def hub_communities(communities: pd.DataFrame) -> pd.DataFrame:
    """The communities that give hubs."""
    leaders = pd.Index(communities["leading"].explode().dropna().unique(), dtype=object)
    return giving_hubs(communities, leaders.to_series().map(family_of_id))


def measured_hubs(communities: pd.DataFrame, settings: CommunitySettings) -> pd.DataFrame:
    """`id` and `community`, best first."""
    places = settings.max_hubs - int(settings.max_hubs * HIDDEN_SHARE)
    return take_turns(hub_communities(communities), "leading", places)
