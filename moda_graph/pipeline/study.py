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
    """A study's data and settings, as [a study file](../studies.md) holds them.

    Give each section as a keyword argument whose value is a dictionary. Wherever the file has the path of a table, you
    may give a DataFrame or an AnnData. A study has one kind of data, which is `samples` with `omics`, or `results`, or
    `lists`, or `precomputed`. Making a study checks its settings but reads no data; `Project.check` does that.

    Attributes:
        name (str): The name that its run gets. It is required.
        samples (dict): The sample table (`file`), its columns (such as `group`, `pair` and `covariates`), and what to
            test (`contrasts`, `trait` or `survival`). Each contrast is `[case, reference]`.
        omics (dict): For any of `mrna`, `mirna`, `protein` and `metabolite`, its `file` and
            [`scale`](../studies.md#scales).
        results (dict): For each omic, [a table from DESeq2, limma or edgeR](../studies.md#results-in-place-of-samples).
        lists (dict): For each omic, [a list of the molecules that changed](../studies.md#lists).
        precomputed (dict): Importance measures (`features`) and `seeds` that were made elsewhere.
        flux (dict): The `model`, `medium` and `kcat` with which to [predict metabolites](../flux.md#in-a-study) from
            the mRNA.
        borrow (list[str]): The names of earlier runs whose measurements [help the predictions](../method.md#borrowing).
        random_seed (int): The seed of every random choice, 0 by default.
        importance (dict): The limits at which a molecule counts as differential. This section and the next four are the
            [analysis settings](../studies.md#analysis-settings).
        seeds (dict): How many molecules the disease network grows from, or which.
        network (dict): How far the disease network reaches.
        model (dict): The graph network's size, and how it is trained.
        communities (dict): How communities and hubs are found and judged.
        origin (Path | None): The file that the study was read from, which `from_file` sets.

    Raises:
        pydantic.ValidationError: A setting is unknown, missing or out of range.

    Examples:
        >>> study = moda.Study(
        ...     name="from-pandas",
        ...     samples={"file": pd.read_table("samples.tsv"), "contrasts": [["disease", "healthy"]]},
        ...     omics={"mrna": {"file": pd.read_table("mrna.tsv"), "scale": "log2"}},
        ...     network={"hops": 1},
        ... )
        >>> project.check(study)
    """

    borrow: Names = ()
    origin: Path | None = None

    @classmethod
    def from_file(cls, path: Path | str) -> Self:
        """Read a study file. The data files that it names are not read yet.

        Args:
            path: The study file. Paths within it are relative to its folder.

        Returns:
            The study. If the file gives no `name`, it is named after the file.

        Raises:
            InputError: The file cannot be read, has a wrong setting, or has a question of `init_study` still open.

        Examples:
            >>> study = moda.Study.from_file("study.toml")
            >>> study.samples.contrasts
        """
        path = Path(path)
        values = without_questions(read_toml(path), path)
        named = {} if "name" in map(str.lower, values) else {"name": path.stem}
        return validate(cls, values | named | {"origin": path}, path)


def as_study(study: Study | Path | str, **changes: Any) -> Study:
    """A study or its file, with those `changes` that are not None."""
    study = study if isinstance(study, Study) else Study.from_file(study)
    changed = {key: value for key, value in changes.items() if value is not None}
    return validate(Study, dict(study) | changed, "The study")
