"""Settings for communities and hubs."""

from pydantic import BaseModel, Field


class CommunitySettings(BaseModel, frozen=True, extra="forbid"):
    """How communities are found and judged."""

    clique_size: int = Field(3, ge=3, le=10)
    max_size: int = Field(40, ge=3)
    alpha: float = Field(0.05, gt=0, lt=1)
    permutations: int = Field(2000, ge=100)
    hub_score: float = Field(0.75, ge=0, le=1)
