"""Drafts: which one a stage works on, and listing and dropping them."""

import pandas as pd

from moda_graph.results.catalogue import REPORT
from moda_graph.results.record import RunRecord
from moda_graph.stores.store import Store
from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.run_files import RunFiles
from moda_graph.workspace.workspace import Workspace
from moda_loaders.errors import suggest


def list_drafts(store: Store) -> pd.DataFrame:
    """A row per draft, oldest first."""
    published = store.records()
    rows = [
        (name, *_last_stage(record), _is_superseded(record, published))
        for name, record in store.workspace.records("drafts").items()
    ]
    table = pd.DataFrame(rows, columns=["name", "stage", "changed_at", "superseded"])
    return table.sort_values("changed_at", ignore_index=True)


def drop_draft(workspace: Workspace, name: str) -> None:
    with workspace.locked():
        if name not in (drafts := workspace.records("drafts")):
            remedy = suggest(name, drafts) if drafts else "it has none."
            raise StoreError(f"The workspace {workspace.path} has no draft named '{name}'; {remedy}")
        workspace.remove_run(name, "drafts")


def open_draft(store: Store, name: str | None) -> RunFiles:
    """The named draft or the latest one, or else a copy of the named or active run."""
    workspace, listed = store.workspace, list_drafts(store)
    drafts = [row.name for row in listed.itertuples() if not row.superseded]
    name = name or (str(drafts[-1]) if drafts else store.runs.require_active())
    if name in drafts:
        return workspace.load_run(name, "drafts")
    only_local = name in workspace.records() and name not in store.records()
    run = workspace.load_run(name) if only_local else store.read_run(name)
    run.contents.pop(REPORT, None)
    return run


def _last_stage(draft: RunRecord) -> tuple[str, str]:
    """Its name, and when it finished."""
    return max(((name, stage.finished_at) for name, stage in draft.stages.items()), key=lambda each: each[1])


def _is_superseded(draft: RunRecord, published: dict[str, RunRecord]) -> bool:
    """A draft that a later run of its name has overtaken must not come back in that run's place."""
    return draft.name in published and _last_stage(draft)[1] <= published[draft.name].published_at
