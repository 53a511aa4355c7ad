"""Writing a run, or a follow-up of one, to the store together with its report."""

from collections.abc import Callable

from moda_graph.progress import progress
from moda_graph.stores.store import Store
from moda_graph.workspace.run_files import REPORT, RunFiles
from moda_graph.workspace.workspace import now


def add_report(run: RunFiles) -> None:
    from moda_graph.views.report import report

    with progress("Drawing the report"):
        run.contents[REPORT] = report(run)


def publish(store: Store, run: RunFiles, *, replace: bool) -> None:
    """Make the run the active one, as a first version."""
    if REPORT not in run.contents:
        add_report(run)
    for key in ("amended_at", "earlier_versions"):
        run.record.pop(key, None)
    run.record["published_at"] = now()
    with progress("Writing results"):
        store.write_run(run, replace=replace)


def amend(store: Store, run: RunFiles, change: Callable[[RunFiles], None]) -> RunFiles:
    """Add a follow-up's results to the run as it now stands."""

    def change_and_redraw(current: RunFiles) -> None:
        change(current)
        if store.workspace.has_copy(current.record):
            add_report(current)

    return store.amend_run(run, change_and_redraw)
