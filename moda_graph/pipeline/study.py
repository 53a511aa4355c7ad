"""A study: its data, and the settings of every stage."""

from pathlib import Path
from typing import Any, Self

from pydantic import Field

from moda_loaders.omics.questions import without_questions
from moda_loaders.omics.study_file import Names, StudyData
from moda_loaders.settings import Settings, read_toml, validate
from moda_models.communities.settings import CommunitySettings
from moda_models.gnn.settings import ModelSettings
from moda_models.importance.settings import ImportanceSettings, SeedSettings
from moda_models.network.settings import NetworkSettings


class AnalysisSettings(Settings):
    """The sections of a study file that steer the analysis."""

    random_seed: int = Field(0, ge=0, lt=2**32)
    importance: ImportanceSettings = ImportanceSettings()
    seeds: SeedSettings = SeedSettings()
    network: NetworkSettings = NetworkSettings()
    model: ModelSettings = ModelSettings()
    communities: CommunitySettings = CommunitySettings()


class Study(StudyData, AnalysisSettings):
    """A study file's contents. From Python, give each section as a dictionary, and any `file` as a DataFrame."""

    borrow: Names = ()
    origin: Path | None = None  # the file that it was read from

    @classmethod
    def from_file(cls, path: Path | str) -> Self:
        """Read a study.toml. Without a `name`, the study is called after the file."""
        path = Path(path)
        values = without_questions(read_toml(path), path)
        named = {} if "name" in map(str.lower, values) else {"name": path.stem}
        return validate(cls, values | named | {"origin": path}, path)


def as_study(study: Study | Path | str, **changes: Any) -> Study:
    """A study or its file, with those `changes` that are not None."""
    study = study if isinstance(study, Study) else Study.from_file(study)
    changed = {key: value for key, value in changes.items() if value is not None}
    return validate(Study, dict(study) | changed, "The study")
