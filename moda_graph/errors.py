"""The failures that a caller should expect. Each is defined where it arises."""

from moda_graph.workspace.errors import StoreError
from moda_loaders.errors import InputError
from moda_models.errors import AnalysisError

__all__ = ["AnalysisError", "InputError", "StoreError"]
