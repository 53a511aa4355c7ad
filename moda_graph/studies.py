"""Making study files, which needs no workspace."""

from pathlib import Path

from moda_graph.progress import progress
from moda_loaders.errors import InputError
from moda_loaders.omics.guessing import guess_study
from moda_loaders.omics.writing import require_new, write_study


def init_study(
    *files: Path | str, output: Path | str = "study.toml", name: str | None = None, sheet: str | None = None
) -> Path:
    """Write a commented study file of guesses for these tables. An existing file is never replaced."""
    require_new(path := Path(output))
    own_name = path.resolve().parent.name.strip(". ") if path.stem == "study" else path.stem
    write_study(path, name or own_name or "study", guess_study([Path(file) for file in files], sheet))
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
