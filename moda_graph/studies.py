"""Making study files, which needs no workspace."""

from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from moda_graph.progress import progress
from moda_loaders.errors import InputError
from moda_loaders.omics.guessing.study import guess_study
from moda_loaders.omics.questions import Ask
from moda_loaders.omics.writing import require_new, write_study

if TYPE_CHECKING:
    from moda_graph.stores.store import Store


class _Project(Protocol):
    @property
    def store(self) -> Store: ...


def init_study(
    *files: Path | str,
    output: Path | str = "study.toml",
    name: str | None = None,
    sheet: str | None = None,
    project: _Project | None = None,
    ask: Ask | None = None,
) -> Path:
    """[Write a study file](../init.md) for your data, working out the omics, groups, pairs and scales from the files.

    Where something is in doubt and `ask` gives no answer, the choices are written into the file as commented lines. The
    study does not run until you pick one. Read the file, and then give it to `Project.check`.

    Args:
        *files: Your matrices and any sample table, or else tables of results.
        output: The study file to write, which must not exist yet.
        name: The study's name. By default it is the name of `output`, or for `study.toml` that of its folder.
        sheet: The sheet to read in a workbook.
        project: If this project has a graph, each table's omic is the one that its features map to. Otherwise the form
            of their identifiers decides.
        ask: A function to call where the omic, group, reference, pairing or scale is in doubt. It gets a question with
            a `topic`, a `text` and `choices`, and returns one of the choices, or `None` to leave it open.

    Returns:
        The path of the study file.

    Raises:
        InputError: `output` exists, or a file cannot be read.

    Examples:
        >>> path = moda.init_study("mrna.tsv", "samples.tsv", output="mine.toml", project=project)
        >>> print(path.read_text())
    """
    from moda_graph.pipeline.mapping import resolver_for

    require_new(path := Path(output))
    resolver = resolver_for(project.store) if project and project.store.has_graph() else None
    sections = guess_study([Path(file) for file in files], sheet=sheet, resolver=resolver, ask=ask or (lambda _: None))
    own_name = path.resolve().parent.name.strip(". ") if path.stem == "study" else path.stem
    write_study(path, name or own_name or "study", sections)
    return path


def fetch_tcga(project: str, folder: Path | str | None = None, *, mirror: str | None = None) -> Path:
    """[Download a cohort of The Cancer Genome Atlas](../studies.md#tcga), ready to be analysed.

    The folder gets the mRNA and miRNA tables, `samples.tsv` with stages and survival, and `study.toml`. A second call
    resumes the download, and keeps your changes to the last two files. No workspace is needed.

    Args:
        project: The TCGA project's code, such as `PRAD` or `TCGA-LUAD`.
        folder: Where to write. By default it is named after the project, such as `TCGA-PRAD`.
        mirror: The address of a mirror, as for `Project.fetch`.

    Returns:
        The path of the study file.

    Raises:
        InputError: The code is not a project's, a download fails, or the folder cannot be written.

    Examples:
        >>> study_file = moda.fetch_tcga("PRAD")
        >>> run = project.run(study_file)
    """
    from moda_loaders.omics import tcga

    project = tcga.project_id(project)
    try:
        with progress(f"Searching {project}") as on_file:
            return tcga.fetch_tcga(project, Path(folder or project), mirror, on_file)
    except OSError as error:
        raise InputError(
            f"{error.filename or folder}: cannot be written ({error.strerror}); choose another folder."
        ) from error
