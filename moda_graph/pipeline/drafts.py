"""Which run a stage works on."""

from moda_graph.results.catalogue import REPORT
from moda_graph.stores.store import Store
from moda_graph.workspace.run_files import RunFiles


def open_draft(store: Store, name: str | None) -> RunFiles:
    """The named draft or the latest one, or else a copy of the named or active run."""
    workspace, published, drafts = store.workspace, store.records(), {}
    for each, record in workspace.records("drafts").items():
        # A draft that a later run of its name has overtaken must not come back in that run's place.
        changed = max(stage.finished_at for stage in record.stages.values())
        if each not in published or changed > published[each].published_at:
            drafts[each] = changed
    name = name or max(drafts, key=drafts.__getitem__, default=None) or store.runs.require_active()
    if name in drafts:
        return workspace.load_run(name, "drafts")
    only_local = name in workspace.records() and name not in published
    run = workspace.load_run(name) if only_local else store.read_run(name)
    run.contents.pop(REPORT, None)
    return run
