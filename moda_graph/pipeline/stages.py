"""The stages in order: what each needs, what it leaves, and the record that they keep in run.json."""

import hashlib
import json
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from fnmatch import fnmatchcase
from importlib.metadata import version
from typing import Any

from threadpoolctl import threadpool_limits

from moda_graph.pipeline.borrow import borrow
from moda_graph.pipeline.detect import detect
from moda_graph.pipeline.extract import extract
from moda_graph.pipeline.score import score
from moda_graph.pipeline.study import AnalysisSettings, Study
from moda_graph.pipeline.train import train
from moda_graph.progress import progress
from moda_graph.stores.store import Store
from moda_graph.workspace.errors import FORMAT_VERSION, StoreError
from moda_graph.workspace.run_files import STUDY_FILE, RunFiles
from moda_graph.workspace.workspace import now
from moda_loaders.omics.inputs import describe
from moda_loaders.settings import relative_to, validate

# Each stage's section of the settings, its files, and its keys in run.json.
_STAGES: dict[str, tuple[str, tuple[str, ...], tuple[str, ...]]] = {
    "score": ("importance", (), ()),
    "extract": (
        "network",
        ("network.tsv", "edges.tsv", "tensors.safetensors", "context_nodes.parquet", "context_links.parquet"),
        ("network", "hops"),
    ),
    "train": ("model", ("model.safetensors", "predictions.safetensors", "losses.tsv"), ("training", "holdout")),
    "detect": (
        "communities",
        ("scores.tsv", "communities.tsv", "enrichment.tsv", "stability*", "sensitivity*", "validation*"),
        ("results", "published_at", "amended_at", "earlier_versions", "validations", "stability"),
    ),
}
LATER_STAGES = tuple(_STAGES)[1:]


def new_run(study: Study, store: Store) -> RunFiles:
    """A run with its provenance and nothing else. Its record names no sample and no folder."""
    # A file is recorded by name and checksum, and sample names could stand in `groups`.
    private: Any = {"file": True, "id_table": True, "groups": True}
    excluded: Any = {
        "name": True,
        "origin": True,
        "random_seed": True,
        "precomputed": True,
        "flux": True,
        "samples": private,
        "omics": {"__all__": private},
        "results": {"__all__": private},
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
    return RunFiles(
        {
            "format_version": FORMAT_VERSION,
            "moda_version": version("moda-graph"),
            "name": study.name,
            "random_seed": study.random_seed,
            "settings": settings,
            "inputs": inputs,
            "graph_fingerprint": manifest["fingerprint"],
            "source_versions": {key: source["version"] for key, source in manifest["sources"].items()},
            "stages": {},
            "timings": {},
        },
        {STUDY_FILE: relative_to(study.origin, store.workspace.path).encode()} if study.origin else {},
    )


def analyse(
    study: Study,
    store: Store,
    without: Collection[str] = (),
    *,
    before_work: Callable[[RunFiles], None] = lambda _: None,
) -> RunFiles:
    """Every stage, `without` these patients. `before_work` may refuse the run while it holds only its provenance."""
    run = new_run(study, store)
    before_work(run)
    run_score(run, study, store, without)
    for stage in LATER_STAGES:
        run_stage(run, stage, store)
    return run


def run_score(run: RunFiles, study: Study, store: Store, without: Collection[str] = ()) -> None:
    """Run the first stage, `without` these patients."""
    with _recording(run, "score", study.random_seed):
        borrow(run, study, store)
        score(run, study, store, without)
    require_same_graph(run, store)


def run_stage(run: RunFiles, stage: str, store: Store, changes: Mapping[str, Any] = {}) -> None:
    """Run a later stage, with these changes to its settings, and discard whatever rested on its last outcome."""
    position = list(_STAGES).index(stage)
    require_stage(run, list(_STAGES)[position - 1])
    if "network" in run.record and "context_molecules" not in run.record["network"]:
        # MODA 0.1 kept no context and made no self-check, so its runs first go through the earlier stages again.
        for earlier in LATER_STAGES[: position - 1]:
            run_stage(run, earlier, store)
    section = _STAGES[stage][0]
    changes = dict(changes)
    # A stage that is run again keeps the random seed that it had, unless told otherwise.
    seed = changes.pop("random_seed", run.record["stages"].get(stage, run.record)["random_seed"])
    settings = validate(
        AnalysisSettings, {"random_seed": seed, section: run.record["settings"][section] | changes}, f"moda {stage}"
    )
    run.record["settings"][section] = getattr(settings, section).model_dump(mode="json")
    for later, (_, files, keys) in list(_STAGES.items())[position:]:
        for holder, names in (
            (run.contents, files),
            (run.record, keys),
            (run.record["stages"], [later]),
            (run.record["timings"], [later]),
        ):
            for name in [each for each in holder if any(fnmatchcase(each, pattern) for pattern in names)]:
                del holder[name]
    with _recording(run, stage, settings.random_seed):
        if stage == "extract":
            require_same_graph(run, store)
            with progress("Extracting the disease network"):
                extract(run, store, settings.network, settings.random_seed)
            require_same_graph(run, store)
        elif stage == "train":
            train(run, settings.model, settings.random_seed)
        else:
            with progress("Finding communities"):
                detect(run, settings.communities, settings.random_seed)


def require_stage(run: RunFiles, stage: str) -> None:
    """Refuse a run that has not been through this stage, and name the one that comes next."""
    if stage not in run.record["stages"]:
        missing = next(each for each in _STAGES if each not in run.record["stages"])
        raise StoreError(f"The run '{run.name}' has not been through the {missing} stage; run `moda {missing}` first.")


@contextmanager
def _recording(run: RunFiles, stage: str, random_seed: int) -> Iterator[None]:
    started = time.perf_counter()
    # Sums depend on how they are split among threads, and a worker must get the very result that a lone run does.
    with threadpool_limits(1, "blas"):
        yield
    run.record["timings"][stage] = round(time.perf_counter() - started, 2)
    run.record["stages"][stage] = {"random_seed": random_seed, "finished_at": now()}


def require_same_graph(run: RunFiles, store: Store) -> None:
    """Refuse a run that was scored on another graph."""
    if store.manifest()["fingerprint"] != run.record["graph_fingerprint"]:
        raise StoreError(
            f"The graph has changed since '{run.name}' was scored; start again from `moda score` or `moda run`."
        )
