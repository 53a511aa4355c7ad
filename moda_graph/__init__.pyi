from .errors import AnalysisError, InputError, StoreError
from .pipeline.jobs import cluster
from .pipeline.study import Study
from .project import Project
from .run import Run
from .studies import fetch_tcga, init_study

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
