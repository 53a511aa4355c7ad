"""The layout of samples.safetensors: the arrays of each design, under its position in the run's record."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moda_models.arrays import Integers
from moda_models.importance.outcome import Model

Arrays = dict[str, NDArray[Any]]


def pack_samples(position: int, model: Model, units: Integers, ids: Iterable[str]) -> Arrays:
    """One design's arrays, with the id of each feature's molecule."""
    arrays = model.to_arrays() | {"units": units}
    return {f"{position}.{name}": array for name, array in arrays.items()} | pack_ids(position, ids)


def pack_ids(position: int, ids: Iterable[str]) -> Arrays:
    """The format holds only numbers, so the ids are kept as the bytes of a text with one on each line."""
    return {f"{position}.ids": np.frombuffer("\n".join(ids).encode(), np.uint8)}


def unpack_samples(position: int, arrays: Arrays) -> tuple[Arrays, list[str]]:
    """One design's arrays by their own names, and the id of each feature's molecule."""
    prefix = f"{position}."
    own = {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}
    text = own.pop("ids").tobytes().decode()
    return own, text.split("\n") if text else []
