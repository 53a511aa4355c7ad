"""MODA: multi-omics analysis on a knowledge graph. Names are imported on first use, so that the command starts fast."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from moda_graph.pipeline.jobs import cluster
    from moda_graph.pipeline.study import Study
    from moda_graph.project import Project
    from moda_graph.run import Run
    from moda_graph.studies import fetch_tcga, init_study
    from moda_graph.workspace.errors import StoreError
    from moda_loaders.errors import InputError
    from moda_models.errors import AnalysisError

__all__ = [
    "AnalysisError",
    "InputError",
    "Project",
    "Run",
    "StoreError",
    "Study",
    "cluster",
    "fetch_tcga",
    "init_study",
]

_MODULES = {
    "AnalysisError": "moda_models.errors",
    "InputError": "moda_loaders.errors",
    "Project": "moda_graph.project",
    "Run": "moda_graph.run",
    "StoreError": "moda_graph.workspace.errors",
    "Study": "moda_graph.pipeline.study",
    "cluster": "moda_graph.pipeline.jobs",
    "fetch_tcga": "moda_graph.studies",
    "init_study": "moda_graph.studies",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return __all__
