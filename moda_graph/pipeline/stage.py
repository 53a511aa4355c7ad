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
    torch_inputs: tuple[str, ...] = ()  # if it needs PyTorch: the files with which it can run in another process


@dataclass(frozen=True)
class Job:
    """What a stage has besides the run. A later stage may start from a draft, and so cannot count on a `study`."""

    random_seed: int
    store: Store | None = None  # none in another process; only for a stage that `reads_graph` is it checked
    study: Study | None = None
    without: Collection[str] = ()  # patients to leave out
