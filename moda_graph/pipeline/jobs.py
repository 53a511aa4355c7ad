"""Long computations in parts, on all cores, with each finished part kept so that an interruption loses little."""

import io
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any

import joblib
import numpy as np

from moda_graph.progress import progress
from moda_graph.workspace.workspace import Workspace
from moda_models.arrays import Floats


def resumable(
    workspace: Workspace, description: str, function: Callable[..., Floats], parts: Sequence[tuple[Any, ...]]
) -> list[Floats]:
    """`function(*part)` for each part. A result is kept under the hash of all that it depends on."""
    names = [f"{joblib.hash((version('moda-graph'), function.__name__, part))}.npy" for part in parts]
    results = {name: np.load(io.BytesIO(kept)) for name in names if (kept := workspace.cached(name))}
    pending = {name: part for name, part in zip(names, parts, strict=True) if name not in results}
    parallel = joblib.Parallel(n_jobs=min(joblib.cpu_count(), len(pending)) or 1, return_as="generator")
    with progress(description, len(set(names))) as advance:
        advance(steps=len(results))
        for result, name in zip(
            parallel(joblib.delayed(function)(*part) for part in pending.values()), pending, strict=True
        ):
            np.save(content := io.BytesIO(), result)
            workspace.cache(name, content.getvalue())
            results[name] = result
            advance()
    return [results[name] for name in names]
