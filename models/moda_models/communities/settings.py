"""Settings for communities and hubs."""

from typing import Literal

from pydantic import BaseModel, Field


class CommunitySettings(BaseModel, frozen=True, extra="forbid"):
    """How communities are found and judged."""

    weights: Literal["overlap", "embedding", "product"] = "overlap"
    clique_size: int = Field(3, ge=3, le=10)
    max_size: int = Field(150, ge=3)
    alpha: float = Field(0.05, gt=0, lt=1)
    permutations: int = Field(2000, ge=100)
    reselections: int = Field(30, ge=1)
    max_hubs: int = Field(60, ge=1)
    hub_score: float = Field(0.9, ge=0, le=1)

    def finds_as(self, other: CommunitySettings | None) -> bool:
        """Whether the same data give the same communities and grades under both, whatever the model learned."""
        deciding = {"weights", "clique_size", "max_size", "alpha", "permutations"}
        is_same = other is not None and self.model_dump(include=deciding) == other.model_dump(include=deciding)
        return is_same and self.weights == "overlap"
