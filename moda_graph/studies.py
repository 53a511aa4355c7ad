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
    """Write a study file for matrices and any sample table, or for tables of results, and give its path.

    `output` must be a new file. `name` is the study's, and `sheet` the one to read in a workbook. If `project` has a
    graph, each table's omic is the one that its features map to; otherwise the forms of their identifiers tell.

    Where omic, group, reference, pairing or scale is in doubt, `ask` gets a question with `topic`, `text` and
    `choices`, and returns one of the choices or None. A question without an answer is written into the file, which
    does not run until one of its commented lines is picked.

        moda.init_study("counts.csv", "samples.csv", project=moda.Project())
    """
    from moda_graph.pipeline.mapping import resolver_for

    require_new(path := Path(output))
    resolver = resolver_for(project.store) if project and project.store.has_graph() else None
    sections = guess_study([Path(file) for file in files], sheet=sheet, resolver=resolver, ask=ask or (lambda _: None))
    own_name = path.resolve().parent.name.strip(". ") if path.stem == "study" else path.stem
    write_study(path, name or own_name or "study", sections)
    return path


def fetch_tcga(project: str, folder: Path | str | None = None, *, mirror: str | None = None) -> Path:
    """Download a TCGA project's mRNA, miRNA and stages into a folder, or resume doing so. Gives its study file."""
    from moda_loaders.omics import tcga

    project = tcga.project_id(project)
    try:
        with progress(f"Searching {project}") as on_file:
            return tcga.fetch_tcga(project, Path(folder or project), mirror, on_file)
    except OSError as error:
        raise InputError(
            f"{error.filename or folder}: cannot be written ({error.strerror}); choose another folder."
        ) from error
