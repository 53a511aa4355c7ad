"""What a stage is, and what it is given."""

from collections.abc import Collection
from dataclasses import dataclass

from moda_graph.pipeline.study import Study
from moda_graph.stores.store import Store


@dataclass(frozen=True)
class Stage:
    """A step of the analysis. It needs the stage before it, and makes the files that are declared with its name."""

    name: str
    function: str  # `module:function`, which takes the run and a `Job`; imported only when it runs
    settings: str | None = None  # the section of the study file that its command may change
    record: tuple[str, ...] = ()  # the fields of run.json that it fills, or that rest on it
    reads_graph: bool = False


@dataclass(frozen=True)
class Job:
    """What a stage has besides the run. Later stages have no `study`, so that they can start from a run alone."""

    store: Store
    random_seed: int
    study: Study | None = None
    without: Collection[str] = ()  # patients to leave out
