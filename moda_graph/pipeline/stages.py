"""The stages in order, and the one runner that serves runs, drafts, folds, resamples and benchmarks."""

import time
from collections.abc import Callable, Collection, Mapping
from concurrent.futures import BrokenExecutor, Executor
from pkgutil import resolve_name
from typing import Any

from threadpoolctl import threadpool_limits

from moda_graph import torch_process
from moda_graph.pipeline.provenance import new_run, require_same_graph
from moda_graph.pipeline.stage import Job, Stage
from moda_graph.pipeline.study import AnalysisSettings, Study
from moda_graph.progress import progress, silenced
from moda_graph.results import catalogue
from moda_graph.results.record import RunRecord, StageDone
from moda_graph.stores.store import Store
from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.run_files import RunFiles
from moda_graph.workspace.workspace import now
from moda_loaders.settings import validate
from moda_models.errors import AnalysisError

STAGES = [
    Stage("score", "moda_graph.pipeline.score:score", reads_graph=True),
    Stage(
        "extract",
        "moda_graph.pipeline.extract:extract",
        settings="network",
        record=("network", "hops", "regressions", "atlas"),
        reads_graph=True,
    ),
    Stage(
        "train",
        "moda_graph.pipeline.train:train",
        settings="model",
        record=("training", "holdout"),
        torch_inputs=("network.tsv", "tensors.safetensors", "regression.safetensors", "regression_molecules.parquet"),
    ),
    Stage(
        "detect",
        "moda_graph.pipeline.detect:detect",
        settings="communities",
        record=("results", "published_at", "amended_at", "earlier_versions", "validations", "stability"),
    ),
]
_SETS_ALONE = Stage("sets", "moda_graph.pipeline.score:effects_and_processes")


def analyse(study: Study, store: Store, without: Collection[str] = (), *, until: str | None = None) -> RunFiles:
    """A new run, `without` these patients, taken through every stage or `until` one."""
    return advance(new_run(study, store), store, study=study, without=without, until=until)


def analyse_sets(study: Study, store: Store) -> RunFiles:
    """A new run with effects and processes alone, which no stage can go on from."""
    _call(run := new_run(study, store), _SETS_ALONE, Job(study.random_seed, store, study))
    require_same_graph(run, store)
    return run


def advance(
    run: RunFiles,
    store: Store,
    *,
    study: Study | None = None,
    without: Collection[str] = (),
    until: str | None = None,
    meanwhile: Callable[[RunFiles], None] = lambda _: None,
) -> RunFiles:
    """Take the run through the stages that it lacks. If one fails, the run keeps what the earlier ones made.

    If a stage runs in another process, this one spends the time on `meanwhile`.
    """
    for stage in STAGES[: _position(until) + 1 if until else None]:
        if stage.name not in run.record.stages:
            _perform(run, stage, Job(run.record.random_seed, store, study, without), meanwhile)
    return run


def repeat(run: RunFiles, name: str, store: Store, changes: Mapping[str, Any] = {}) -> RunFiles:
    """Do one later stage, with these changes to its settings, and discard whatever rested on its last outcome."""
    stage, changes = STAGES[position := _position(name)], dict(changes)
    require_stage(run, STAGES[position - 1].name)
    if not set(stage.torch_inputs) <= set(run.contents):  # release 0.3.0 made other inputs for its model
        repeat(run, STAGES[position - 1].name, store)
    # A stage that is done again keeps the random seed that it had, unless told otherwise.
    values = {"random_seed": changes.pop("random_seed", run.record.stages.get(name, run.record).random_seed)}
    if stage.settings:
        values[stage.settings] = dict(getattr(run.record.settings, stage.settings)) | changes
    settings = validate(AnalysisSettings, values, f"moda {name}")
    if stage.settings:
        setattr(run.record.settings, stage.settings, getattr(settings, stage.settings))
    for later in STAGES[position:]:
        _discard(run, later)
    _perform(run, stage, Job(settings.random_seed, store))
    return run


def require_stage(run: RunFiles, name: str) -> None:
    """Refuse a run that has not been through this stage, and name the one that comes next."""
    if name not in run.record.stages:
        missing = next(each.name for each in STAGES if each.name not in run.record.stages)
        raise StoreError(f"The run '{run.name}' has not been through the {missing} stage; run `moda {missing}` first.")


def _position(name: str) -> int:
    return [stage.name for stage in STAGES].index(name)


def _perform(run: RunFiles, stage: Stage, job: Job, meanwhile: Callable[[RunFiles], None] = lambda _: None) -> None:
    started, store = time.perf_counter(), job.store if stage.reads_graph else None
    if store:
        require_same_graph(run, store)
    if stage.torch_inputs and (process := torch_process.take()):
        _call_in(process, run, stage, job.random_seed, meanwhile)
    else:
        _call(run, stage, job)
    for table in catalogue.tables():
        if table.stage == stage.name and table.made_by:
            run.put_table(table.name, resolve_name(table.made_by)(run))
    if store:
        require_same_graph(run, store)
    run.record.timings[stage.name] = round(time.perf_counter() - started, 2)
    run.record.stages[stage.name] = StageDone(random_seed=job.random_seed, finished_at=now())


def _call(run: RunFiles, stage: Stage, job: Job) -> None:
    function = resolve_name(stage.function)
    # Sums depend on how they are split among threads, and a worker must get the very result that a lone run does.
    with threadpool_limits(1, "blas"):
        function(run, job)


def _call_in(
    process: Executor, run: RunFiles, stage: Stage, random_seed: int, meanwhile: Callable[[RunFiles], None]
) -> None:
    inputs = run.copy()
    for file in set(run.contents) - set(stage.torch_inputs):
        del inputs.contents[file]
    outcome = process.submit(_call_alone, inputs, stage, random_seed)
    try:
        with progress(f"Running the {stage.name} stage"):
            meanwhile(run)
            run.record, made = outcome.result()
    except BrokenExecutor as error:
        raise AnalysisError(
            f"The process of the {stage.name} stage was killed, most likely for want of memory; set "
            "LOKY_MAX_CPU_COUNT=1 to use one process."
        ) from error
    finally:
        torch_process.stop(process)
    run.contents.update(made)


def _call_alone(run: RunFiles, stage: Stage, random_seed: int) -> tuple[RunRecord, dict[str, bytes]]:
    """The record, and the files that the stage made."""
    with silenced():
        _call(run, stage, Job(random_seed))
    return run.record, {file: run.contents[file] for file in run.contents if file not in stage.torch_inputs}


def _discard(run: RunFiles, stage: Stage) -> None:
    for file in list(run.contents):
        if (declared := catalogue.declaration(file)) and declared.stage == stage.name:
            del run.contents[file]
    run.record.reset(*stage.record)
    run.record.stages.pop(stage.name, None)
    run.record.timings.pop(stage.name, None)
