"""From matrices to the tables of the atlas, with their provenance."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moda_loaders.atlas.axes import principal_vectors
from moda_loaders.atlas.source import AtlasSource, Measurements, ToLogs
from moda_loaders.atlas.table import AtlasTable
from moda_loaders.errors import InputError
from moda_loaders.files import checksum
from moda_loaders.knowledge.build import blaming, resolver_of
from moda_loaders.knowledge.receipt import fetched_version
from moda_loaders.knowledge.source import Source
from moda_loaders.knowledge.streams import FormatError
from moda_loaders.omics.study_file import FAMILY_OF_OMIC
from moda_loaders.schema import KnowledgeGraph

LEAST_SAMPLES = 5
LEAST_MOLECULES = 2
_CHANCE_MATCHES = 20  # so many of another omic's names may be a molecule's too
_LEAST_SPREAD = 1e-6
_SKETCH_VALUES = 500_000
_LEAST_SKETCHED = 400


def with_atlas(
    graph: KnowledgeGraph, sources: Sequence[Source], to_logs: ToLogs, on_step: Callable[[str], None] = lambda _: None
) -> KnowledgeGraph:
    """The graph with a table for each matrix of the atlas's sources. Without such sources it stays as it is."""
    resolver = resolver_of(graph.molecules)
    contents: dict[str, bytes] = {}
    entries: dict[str, dict[str, Any]] = {}
    for source in (each for each in sources if isinstance(each, AtlasSource)):
        earlier = len(contents)
        on_step(f"Reading the atlas: {source.key}")
        with blaming(source):
            for measured in source.measurements(resolver, to_logs):
                if (name := f"{source.key}/{measured.stem}") in contents:
                    raise InputError(f"{measured.file}: another file also makes the table '{name}'; rename one.")
                table = make_table(name, measured)
                contents[name] = table.pack()
                entries[name] = _provenance(source, measured, table, contents[name])
            if len(contents) == earlier:
                raise FormatError("it holds no table")
    if not contents:
        return graph
    entries = dict(sorted(entries.items()))
    described = [[name, each["omic"], each["public"], each["checksum"]] for name, each in entries.items()]
    fingerprint = hashlib.sha256(json.dumps([graph.manifest["fingerprint"], described]).encode()).hexdigest()
    return replace(graph, atlas=contents, manifest=graph.manifest | {"fingerprint": fingerprint, "atlas": entries})


def make_table(name: str, measured: Measurements) -> AtlasTable:
    """The molecules that vary, and that at least half of the samples have a value for."""
    known, features = len(np.unique(measured.rows)), len(measured.values)
    if known < min(_CHANCE_MATCHES, features / 2):
        raise InputError(
            f"{measured.file}: the graph knows {known} of its {features:,} features as a "
            f"{FAMILY_OF_OMIC[measured.omic]}; add a source of such molecules, or for a matrix under [atlas] check "
            "`omic` or give an `id_table`."
        )
    ids, values = per_molecule(measured.values, measured.rows, measured.ids)
    if not (has_values := ~np.isnan(values).all(axis=0)).all():
        values = values[:, has_values]
    if (samples := values.shape[1]) < LEAST_SAMPLES:
        raise InputError(
            f"{measured.file}: it has {samples} samples, too few to show what varies together; give at least "
            f"{LEAST_SAMPLES}, or leave it out."
        )
    seen = np.count_nonzero(~np.isnan(values), axis=1)
    varies = np.fmax.reduce(values, axis=1) - np.fmin.reduce(values, axis=1) > _LEAST_SPREAD
    if (kept := (2 * seen >= samples) & varies).sum() < LEAST_MOLECULES:
        raise InputError(
            f"{measured.file}: only {kept.sum()} of its {len(ids):,} known molecules vary and have values for half of "
            f"the samples; give at least {LEAST_MOLECULES}, or leave it out."
        )
    values = values[kept]
    level = np.nanmean(values, axis=1)
    # Abundant molecules are those that any other file of the same samples will hold too.
    sketched = np.sort(np.argsort(-level.round(4), kind="stable")[: max(_LEAST_SKETCHED, _SKETCH_VALUES // samples)])
    return AtlasTable(
        name=name,
        omic=measured.omic,
        family=FAMILY_OF_OMIC[measured.omic],
        public=measured.public,
        samples=samples,
        ids=ids[kept].tolist(),
        level=level.astype(np.float32),
        spread=np.nanstd(values, axis=1, ddof=1).astype(np.float32),
        vectors=principal_vectors(values).astype(np.float16),
        sketched=sketched.astype(np.int32),
        sketch=(values[sketched] - level[sketched, None]).astype(np.float16),
    )


def per_molecule(
    values: NDArray[np.floating], rows: NDArray[np.int64], ids: Sequence[str]
) -> tuple[NDArray[np.str_], NDArray[np.float64]]:
    """The sorted ids, and for each the mean of its `rows` of features x samples."""
    molecules, first, owner, features = np.unique(ids, return_index=True, return_inverse=True, return_counts=True)
    means = values[rows[first]].astype(np.float64, copy=False)
    for molecule in np.flatnonzero(features > 1):
        own = np.ma.masked_invalid(values[rows[owner == molecule]])
        # They are centred first, or a gap in one would shift the mean.
        levels = own.mean(axis=1, keepdims=True)
        means[molecule] = ((own - levels).mean(axis=0) + levels.mean()).filled(np.nan)
    return molecules, means


def _provenance(source: AtlasSource, measured: Measurements, table: AtlasTable, content: bytes) -> dict[str, Any]:
    return {
        "source": source.key,
        "file": measured.file.name,
        "sha256": checksum(measured.file),
        "version": source.version or fetched_version(measured.file.parent) or "not stated",
        "licence": source.stated_licence(),
        "omic": table.omic,
        "family": table.family,
        "public": table.public,
        "samples": table.samples,
        "features": len(measured.values),
        "identified": len(np.unique(measured.rows)),
        "molecules": len(table.ids),
        "axes": table.vectors.shape[1],
        "checksum": hashlib.sha256(content).hexdigest(),
    }
