"""Copying a workspace's graph and runs to a Neo4j that others use too."""

from moda_graph.progress import progress
from moda_graph.stores.neo4j import Neo4jStore
from moda_graph.stores.store import Rows, name_taken, version_of
from moda_graph.workspace.errors import StoreError

_THERE, _UPDATED, _ADDED, _REPLACED = "already there", "updated", "added", "replaced"


def push(store: Neo4jStore, runs: tuple[str, ...], *, replace: bool, replace_graph: bool, runs_only: bool) -> Rows:
    """Whatever would overwrite others' work is refused before anything is sent. Pushing again resumes."""
    workspace = store.workspace
    with workspace.locked():
        local, active, manifest = workspace.records(), workspace.active_run(), workspace.manifest()
    if missing := [name for name in runs if name not in local]:
        raise StoreError(f"The workspace {workspace.path} has no run named '{missing[0]}'; `moda runs` lists them.")
    if manifest is None and not local:
        raise StoreError(f"The workspace {workspace.path} has no graph and no run; build one, or name another with -w.")

    theirs, is_whole = store.fingerprint()
    graph = _THERE if manifest is None or runs_only or (is_whole and theirs == manifest["fingerprint"]) else _ADDED
    if manifest and graph == _ADDED and theirs not in (None, manifest["fingerprint"]):
        if not replace_graph:
            raise StoreError(
                f"{store.place} holds another knowledge graph, which others may rely on; give --runs-only to leave "
                "it, or --replace-graph to replace it. Either keeps every run."
            )
        graph = _REPLACED
    if graph == _THERE:
        store.manifest()

    stored, steps = store.records(), {}
    for name in sorted(runs or local, key=lambda name: (name == active, local[name]["published_at"])):
        ours, other = local[name], stored.get(name)
        if other is None:
            steps[name] = _ADDED
        elif version_of(ours) in (version_of(other), *other.get("earlier_versions", ())):
            steps[name] = _THERE
        elif version_of(other) in ours.get("earlier_versions", ()):
            steps[name] = _UPDATED
        elif replace:
            steps[name] = _REPLACED
        else:
            raise name_taken(name, store.place)

    if graph != _THERE:
        store.load_graph(workspace.load_graph())
    with progress("Sending runs", len(steps)) as advance:
        for name, step in steps.items():
            if step in (_ADDED, _REPLACED):
                store.send_run(workspace.load_run(name), replace=step == _REPLACED)
            elif step == _UPDATED and not store.send_follow_ups(workspace.load_run(name)):
                raise name_taken(name, store.place)
            advance()
    fingerprint = store.manifest()["fingerprint"][:12]
    return Rows(
        ["what", "name", "status"], [["graph", fingerprint, graph], *(["run", *each] for each in steps.items())]
    )
