"""Independent jobs through joblib: on all cores, or on a Dask cluster."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any

import joblib
import psutil

from moda_graph.progress import progress, silenced
from moda_graph.stores.store import Address, Store
from moda_graph.workspace.workspace import Workspace
from moda_loaders.errors import InputError, require_extra
from moda_models.arrays import Floats
from moda_models.errors import AnalysisError

_BYTES_PER_ANALYSIS = 2.5e9
_CLIENT: ContextVar[Any] = ContextVar("client", default=None)
_IS_WORKER = ContextVar("is_worker", default=False)


@contextmanager
def cluster(scheduler: str) -> Iterator[None]:
    """Within a `with` block, send jobs to [a Dask cluster](../stores.md#cores-and-clusters) instead of local cores.

    The jobs are the studies of `Project.run_many`, the repeats of validation and stability, and the parts of flux and
    knockouts. This needs the `cluster` extra and a running scheduler. Its workers need the same MODA, and the workspace
    and data at the same paths. Per-sample values are sent unencrypted, so use a network that you trust.

    Args:
        scheduler: The address of the Dask scheduler.

    Raises:
        InputError: The extra is missing, or no scheduler answers.

    Examples:
        >>> with moda.cluster("tcp://127.0.0.1:8786"):
        ...     outcomes = project.run_many(["lung.toml", "kidney.toml"])
    """
    require_extra("cluster", "A Dask cluster", "distributed")
    from distributed import Client

    try:
        client = Client(scheduler, timeout="10s", set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler}; start one with `dask scheduler`, and give its address."
        ) from error
    token = _CLIENT.set(client)
    try:
        yield
    finally:
        _CLIENT.reset(token)
        client.close()


def with_stores[Result](store: Store, description: str, jobs: Sequence[Callable[[Store], Result]]) -> Iterator[Result]:
    """Each job's result in order, for analyses that read the graph. As many run at once as cores and memory allow."""
    # A cluster's traffic is not encrypted, so its workers take the password from their own environment.
    address = store.address.without_password() if _CLIENT.get() else store.address
    fitting = int(psutil.virtual_memory().available / _BYTES_PER_ANALYSIS)
    if len(jobs) == 1:
        yield jobs[0](store)
        return
    with progress(description, len(jobs)) as advance:
        for result in _results([partial(_with_store, address, job) for job in jobs], fitting):
            advance()
            yield result


def resumable(
    workspace: Workspace, description: str, function: Callable[..., Floats], parts: Sequence[tuple[Any, ...]]
) -> list[Floats]:
    """`function(*part)` for each part. Each result is cached as it arrives, so that an interruption loses little."""
    cached = workspace.memory.cache(_result_of, ignore=["result"])
    results = {n: cached(function, part) for n, part in enumerate(parts) if cached.check_call_in_cache(function, part)}
    pending = {n: partial(function, *part) for n, part in enumerate(parts) if n not in results}
    with progress(description, len(parts)) as advance:
        advance(steps=len(results))
        for result, n in zip(_results(list(pending.values()), len(pending)), pending, strict=True):
            results[n] = cached(function, parts[n], result)
            advance()
    return [results[n] for n in range(len(parts))]


def _result_of(function: Callable[..., Floats], part: tuple[Any, ...], result: Floats | None = None) -> Floats:
    """A worker's `result` is cached by the process that asked for it, since a cluster may run as another user."""
    return function(*part) if result is None else result


def _results[Result](jobs: Sequence[Callable[[], Result]], most: int) -> Iterator[Result]:
    """A job carries its arguments: Dask would scatter large ones, and could not restore those of a lost worker."""
    client, cores = _CLIENT.get(), min(joblib.cpu_count(), len(jobs), most)
    if _IS_WORKER.get() or (cores <= 1 and not (client and jobs)):
        yield from (job() for job in jobs)
        return
    # joblib replaces a worker whose memory has grown, which importing PyTorch is enough for. Nothing is lost.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs", UserWarning)
    with joblib.parallel_config("dask", client=client) if client else nullcontext():
        parallel = joblib.Parallel(-1 if client else cores, return_as="generator", batch_size=1, pre_dispatch="all")
    try:
        yield from parallel(joblib.delayed(partial(_as_worker, job, Path.cwd()))() for job in jobs)
    except BrokenProcessPool as error:
        raise AnalysisError(
            "A worker process was killed, most likely for want of memory. Finished runs and parts are kept; set "
            "LOKY_MAX_CPU_COUNT lower, and give the command again for the rest."
        ) from error


def _as_worker[Result](job: Callable[[], Result], folder: Path) -> Result:
    if folder.is_dir():
        os.chdir(folder)  # for relative paths
    token = _IS_WORKER.set(True)
    try:
        with silenced(), joblib.parallel_config("sequential"):
            return job()
    finally:
        _IS_WORKER.reset(token)


def _with_store[Result](address: Address, job: Callable[[Store], Result]) -> Result:
    store = address.open()
    try:
        return job(store)
    finally:
        store.close()
