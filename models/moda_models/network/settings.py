"""Settings for the disease network."""

from pydantic import BaseModel, Field


class NetworkSettings(BaseModel, frozen=True, extra="forbid"):
    """How far the network reaches from its seeds."""

    hops: int = Field(2, ge=1, le=10)
    max_degree: int = Field(100, ge=1)
    targets_per_mirna: int = Field(25, ge=0)
