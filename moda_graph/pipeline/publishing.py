"""Writing a run, or a follow-up of one, to the store together with its report."""

import json
from collections.abc import Sequence
from dataclasses import replace as with_fields

from moda_graph.progress import progress, tell
from moda_graph.results.catalogue import REPORT
from moda_graph.stores.runs import tell_of_loss
from moda_graph.stores.store import Store
from moda_graph.workspace import follow_ups
from moda_graph.workspace.follow_ups import FollowUp
from moda_graph.workspace.run_files import RunFiles
from moda_graph.workspace.workspace import now


def add_report(run: RunFiles) -> None:
    from moda_graph.views.report import report

    with progress("Drawing the report"):
        run.contents[REPORT] = report(run)


def publish(store: Store, run: RunFiles, *, replace: bool) -> None:
    """Make the run the active one, as a first version."""
    if REPORT not in run.contents:
        add_report(run)
    run.record.reset("amended_at", "earlier_versions")
    run.record.published_at = now()
    lost = store.runs.lost_in_workspace(run) if replace else []
    with progress("Writing results"):
        store.runs.write(run, replace=replace)
    tell_of_loss(run.name, lost)


def require_amendable(store: Store, run: RunFiles) -> None:
    """Raise before the work whatever would stop `amend`."""
    store.workspace.require_writable()
    store.runs.require_published(run)


def amend(store: Store, run: RunFiles, results: Sequence[FollowUp]) -> RunFiles:
    """Add follow-ups to the run as it now stands, and say what became of earlier ones of their subjects."""
    origin = {"author": store.workspace.author(), "graph_fingerprint": store.manifest()["fingerprint"]}
    notes: list[str | None] = []

    def add_and_redraw(current: RunFiles) -> None:
        # As JSON has them, so that they equal the same conditions read back from run.json.
        stamped = (json.loads(json.dumps(each.conditions | origin | {"made_at": now()})) for each in results)
        notes[:] = [
            follow_ups.add(current, with_fields(each, conditions=conditions))
            for each, conditions in zip(results, stamped, strict=True)
        ]
        if store.workspace.has_copy(current.record):
            add_report(current)

    amended = store.runs.amend(run, add_and_redraw)
    for note in filter(None, notes):
        tell(note)
    return amended
