"""The layout of samples.safetensors: the arrays of each design, under its position in the run's record."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moda_models.arrays import Integers
from moda_models.importance.outcome import Model
from moda_models.sets.covariation import SharedSamples

Arrays = dict[str, NDArray[Any]]


def pack_samples(position: int, model: Model, units: Integers, ids: Iterable[str]) -> Arrays:
    """One design's arrays, with the id of each feature's molecule."""
    arrays = model.to_arrays() | {"units": units}
    return {f"{position}.{name}": array for name, array in arrays.items()} | pack_ids(position, ids)


def pack_ids(position: int, ids: Iterable[str]) -> Arrays:
    return {f"{position}.ids": _as_bytes(ids)}


def unpack_samples(position: int, arrays: Arrays) -> tuple[Arrays, list[str]]:
    """One design's arrays by their own names, and the id of each feature's molecule."""
    own = _under(f"{position}.", arrays)
    ids = _as_ids(own.pop("ids"))
    return own, ids


def pack_shared(position: int, shared: SharedSamples, genes: Iterable[str], metabolites: Iterable[str]) -> Arrays:
    """The samples that a design of genes shares with the metabolites, and the ids of both omics' columns."""
    values = {"genes": shared.genes.astype(np.float32), "metabolites": shared.metabolites.astype(np.float32)}
    arrays = shared._asdict() | values | {"gene_ids": _as_bytes(genes), "metabolite_ids": _as_bytes(metabolites)}
    return {f"shared.{position}.{name}": array for name, array in arrays.items()}


def unpack_shared(position: int, arrays: Arrays) -> tuple[SharedSamples, list[str], list[str]] | None:
    """What `pack_shared` was given, if the design has such samples."""
    if not (own := _under(f"shared.{position}.", arrays)):
        return None
    genes, metabolites = _as_ids(own.pop("gene_ids")), _as_ids(own.pop("metabolite_ids"))
    values = {name: own[name].astype(float) for name in ("genes", "metabolites")}
    return SharedSamples(**own | values), genes, metabolites


def _under(prefix: str, arrays: Arrays) -> Arrays:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def _as_bytes(ids: Iterable[str]) -> NDArray[np.uint8]:
    """The format holds only numbers, so ids are kept as the bytes of a text with one on each line."""
    return np.frombuffer("\n".join(ids).encode(), np.uint8)


def _as_ids(array: NDArray[np.uint8]) -> list[str]:
    text = array.tobytes().decode()
    return text.split("\n") if text else []
