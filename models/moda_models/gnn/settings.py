"""Settings for the graph network."""

from typing import Literal

from pydantic import BaseModel, Field


class ModelSettings(BaseModel, frozen=True, extra="forbid"):
    """The network's size, and how it is trained."""

    architecture: Literal["attention", "gcn", "sage"] = "attention"
    ensemble: int = Field(1, ge=1, le=100)
    heads: int = Field(2, ge=1)
    channels: int = Field(8, ge=1)
    dropout: float = Field(0.1, ge=0, lt=1)
    epochs: int = Field(50, ge=1)
    patience: int = Field(20, ge=1)
    learning_rate: float = Field(0.02, gt=0, le=1)
    validation_share: float = Field(0.3, gt=0, lt=1)
    masked_share: float = Field(0.3, gt=0, lt=1)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    batch_edges: int = Field(2_000_000, ge=100)
