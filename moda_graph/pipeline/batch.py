"""Many studies at once. One that fails does not lose the others."""

from collections.abc import Iterator, Sequence
from functools import partial

import pyarrow as pa

from moda_graph.pipeline import stages
from moda_graph.pipeline.jobs import with_stores
from moda_graph.pipeline.provenance import new_run
from moda_graph.pipeline.publishing import add_report
from moda_graph.pipeline.study import Study
from moda_graph.stores.store import Store
from moda_graph.workspace.run_files import RunFiles


def analyse_many(studies: Sequence[Study], store: Store, replace: bool) -> Iterator[tuple[int, RunFiles | Exception]]:
    """Each study's position with its finished files, or with what stopped it.

    A study that borrows from an earlier one waits until the caller has taken that one's files, and published them.
    """
    waiting = dict(enumerate(studies))
    while waiting:
        ready = {
            position: study
            for position, study in waiting.items()
            if not any(earlier < position and each.name in study.borrow for earlier, each in waiting.items())
        }
        jobs = [partial(_attempt, study, replace) for study in ready.values()]
        for outcome, position in zip(with_stores(store, "Running the studies", jobs), ready, strict=True):
            del waiting[position]
            yield position, outcome


def _attempt(study: Study, replace: bool, store: Store) -> RunFiles | Exception:
    check = store.runs.require_replaceable if replace else store.runs.require_free_name

    def get_ahead(run: RunFiles) -> None:
        from moda_graph.views.report import template

        store.graph.free_memory()
        template()
        run.pack()  # its tables need turning into text only once
        pa.system_memory_pool().release_unused()  # and with it what NumPy and pandas have freed

    try:
        store.workspace.require_writable()
        check(run := new_run(study, store))
        add_report(stages.advance(run, store, study=study, meanwhile=get_ahead))
        return run
    except Exception as error:  # even a fault of MODA's own must not cost the other studies
        return error
