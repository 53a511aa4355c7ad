"""Copying a workspace's graph and runs to a Neo4j that others use too."""

from moda_graph.progress import progress
from moda_graph.stores.graph import Rows
from moda_graph.stores.neo4j_runs import Neo4jRuns
from moda_graph.stores.runs import name_taken, tell_of_loss
from moda_graph.workspace.errors import StoreError
from moda_graph.workspace.follow_ups import lost_with
from moda_graph.workspace.run_files import RunFiles
from moda_graph.workspace.workspace import now

_THERE, _UPDATED, _ADDED, _REPLACED = "already there", "updated", "added", "replaced"


def push(store: Neo4jRuns, runs: tuple[str, ...], *, replace: bool, replace_graph: bool, runs_only: bool) -> Rows:
    """Whatever would overwrite others' work is refused before anything is sent. Pushing again resumes."""
    workspace = store.workspace
    with workspace.locked():
        local, active, manifest = workspace.records(), workspace.active_run(), workspace.manifest()
    if missing := [name for name in runs if name not in local]:
        raise StoreError(f"The workspace {workspace.path} has no run named '{missing[0]}'; `moda runs` lists them.")
    if manifest is None and not local:
        raise StoreError(f"The workspace {workspace.path} has no graph and no run; build one, or name another with -w.")

    theirs, is_whole = store.graph.fingerprint()
    graph = _THERE if manifest is None or runs_only or (is_whole and theirs == manifest["fingerprint"]) else _ADDED
    if manifest and graph == _ADDED and theirs not in (None, manifest["fingerprint"]):
        if not replace_graph:
            raise StoreError(
                f"{store.place} holds another knowledge graph, which others may rely on; give --runs-only to leave "
                "it, or --replace-graph to replace it. Either keeps every run."
            )
        graph = _REPLACED
    if graph == _THERE:
        store.graph.manifest()

    stored, steps = store.records(), {}
    for name in sorted(runs or local, key=lambda name: (name == active, local[name].published_at)):
        ours, other = local[name], stored.get(name)
        if other is None:
            steps[name] = _ADDED
        elif other.descends_from(ours):
            steps[name] = _THERE
        elif other.published_at == ours.published_at:
            steps[name] = _UPDATED
        elif replace:
            store.require_replaceable(workspace.load_run(name))
            steps[name] = _REPLACED
        else:
            raise name_taken(name, store.place)

    if graph != _THERE:
        store.graph.load(workspace.load_graph(), replace=replace_graph)
    with progress("Sending runs", len(steps)) as advance:
        for name, step in steps.items():
            if step == _ADDED:
                store.send(workspace.load_run(name), replace=False)
            elif step == _REPLACED:
                _replace(store, workspace.load_run(name))
            elif step == _UPDATED:
                _update(store, workspace.load_run(name))
            if store.complete(name) and step == _THERE:
                steps[name] = _UPDATED
            advance()
    fingerprint = store.graph.manifest()["fingerprint"][:12]
    return Rows(
        ["what", "name", "status"], [["graph", fingerprint, graph], *(["run", *each] for each in steps.items())]
    )


def _replace(store: Neo4jRuns, ours: RunFiles) -> None:
    lost = lost_with(store.read(ours.name), ours)
    store.send(ours, replace=True)
    tell_of_loss(ours.name, lost)


def _update(store: Neo4jRuns, ours: RunFiles) -> None:
    """Send the follow-ups that the server lacks. If it has some of its own, it ends with both."""
    while not store.send_follow_ups(ours):
        store.require_published(ours)
        ours = store.read(ours.name)
        ours.record.mark_amended(now())
