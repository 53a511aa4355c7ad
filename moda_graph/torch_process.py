"""A second process that imports PyTorch, which takes seconds, while this one gets on with other work."""

import gc
import sys
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Any

FOR_TRAINING = ("moda_models.gnn.ensemble", "moda_graph.pipeline.stages", "moda_graph.pipeline.train")
# Linux's allocator would keep what each training thread has freed from the others.
_ENVIRONMENT = {"MALLOC_ARENA_MAX": "1"}
_PROCESS: ContextVar[Executor | None] = ContextVar("torch_process", default=None)
_was_used = False


@contextmanager
def started(*modules: str) -> Iterator[None]:
    """Have one ready during the block, with these modules imported, where that saves time.

    A program that runs study after study does better to import PyTorch itself, once, so only its first job gets one.
    """
    global _was_used
    import joblib
    from joblib.externals.loky import ProcessPoolExecutor

    if _was_used or "torch" in sys.modules or joblib.cpu_count() < 2:
        yield
        return
    _was_used, executor = True, ProcessPoolExecutor(1, env=_ENVIRONMENT)
    executor.submit(_import, modules)
    token = _PROCESS.set(executor)
    try:
        yield
    finally:
        _PROCESS.reset(token)
        stop(executor)


def take() -> Executor | None:
    """The process, if there is one that nobody has taken."""
    process = _PROCESS.get()
    _PROCESS.set(None)
    return process


def stop(process: Any) -> None:
    """End it at once: it holds much memory, and unloading PyTorch in order would take most of a second."""
    process.shutdown(wait=False, kill_workers=True)


def _import(modules: tuple[str, ...]) -> None:
    # The import makes millions of lasting objects, which the collector would scan again and again.
    gc.disable()
    for module in modules:
        import_module(module)
    gc.freeze()
    gc.enable()
