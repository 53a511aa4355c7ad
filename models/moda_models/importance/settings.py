"""Settings for importance and seeds."""

from pydantic import BaseModel, Field


class ImportanceSettings(BaseModel, frozen=True, extra="forbid"):
    """What counts as differential, and how the learners are fitted."""

    fdr: float = Field(0.05, gt=0, lt=1)
    log2_fold_change: float = Field(1.0, ge=0)
    metabolite_log2_fold_change: float = Field(0.26, ge=0)
    effect_size: float = Field(0.8, ge=0)
    trees: int = Field(200, ge=1)
    moderated: bool = True


class SeedSettings(BaseModel, frozen=True, extra="forbid", coerce_numbers_to_str=True):
    """How many seeds to choose, or which to use instead."""

    limit: int = Field(50, ge=1)
    molecules: tuple[str, ...] = ()
