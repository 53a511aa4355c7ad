"""What a run was made from: its settings, its inputs' checksums and its graph."""

import hashlib
import json
from importlib.metadata import version
from typing import Any

from moda_graph.pipeline.study import Study
from moda_graph.results.catalogue import STUDY_FILE
from moda_graph.results.record import RunRecord
from moda_graph.stores.store import Store
from moda_graph.workspace.errors import FORMAT_VERSION, StoreError
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.omics.inputs import describe
from moda_loaders.settings import relative_to


def new_run(study: Study, store: Store) -> RunFiles:
    """A run with its provenance and nothing else. Its record names no sample and no folder."""
    # A file is recorded by name and checksum, and sample names could stand in `groups`.
    private: Any = {"file": True, "id_table": True, "groups": True, "patient_table": True, "background": True}
    excluded: Any = {
        "name": True,
        "origin": True,
        "random_seed": True,
        "precomputed": True,
        "flux": True,
        "samples": private,
        "omics": {"__all__": private},
        "results": {"__all__": private},
        "lists": {"__all__": private},
    }
    settings = {
        section: values for section, values in study.model_dump(mode="json", exclude=excluded).items() if values
    }
    if study.samples and study.samples.groups:
        # Still, runs that differ only in their groups must not pass for the same analysis.
        settings["samples"]["groups_sha256"] = hashlib.sha256(json.dumps(study.samples.groups).encode()).hexdigest()
    if study.flux:
        settings["flux"] = {role: file and file.name for role, file in study.flux}
    for name, omic in study.omics.items():
        settings["omics"][name]["normalise"] = omic.normalisation
    inputs = {role: describe(source) for role, source in study.inputs().items()}
    manifest = store.manifest()
    record = RunRecord(
        format_version=FORMAT_VERSION,
        moda_version=version("moda-graph"),
        name=study.name,
        random_seed=study.random_seed,
        settings=settings,
        inputs=inputs,
        graph_fingerprint=manifest["fingerprint"],
        source_versions={key: source["version"] for key, source in manifest["sources"].items()},
    )
    return RunFiles(
        record, {STUDY_FILE: relative_to(study.origin, store.workspace.path).encode()} if study.origin else {}
    )


def require_same_graph(run: RunFiles, store: Store) -> None:
    """Refuse a run that was scored on another graph."""
    if store.manifest()["fingerprint"] != run.record.graph_fingerprint:
        raise StoreError(
            f"The graph has changed since '{run.name}' was scored; start again from `moda score` or `moda run`."
        )
