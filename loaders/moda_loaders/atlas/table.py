"""One table of the atlas, and the bytes in which both stores keep it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

if TYPE_CHECKING:
    from moda_loaders.schema import Family

_ARRAYS = ("level", "spread", "vectors", "sketched", "sketch")


@dataclass(frozen=True, eq=False)
class AtlasTable:
    """What is kept of one matrix. `level`, `spread` and `vectors` have a row for each of the `ids`.

    Unless it is `public`, it stays in the workspace: the vectors are its samples' values, rotated.
    """

    name: str
    omic: str
    family: Family
    public: bool
    samples: int
    ids: list[str]  # sorted
    level: NDArray[np.float32]  # the mean, on the log scale
    spread: NDArray[np.float32]  # the standard deviation
    vectors: NDArray[np.float16]  # the dot product of two rows approximates their correlation
    sketched: NDArray[np.int32]  # the rows that `sketch` holds
    sketch: NDArray[np.float16]  # those molecules x samples, less their level, to know the samples again

    def pack(self) -> bytes:
        """The arrays. The rest is in the graph's manifest."""
        arrays = {name: np.ascontiguousarray(getattr(self, name)) for name in _ARRAYS}
        return safetensors.numpy.save(arrays | {"ids": np.frombuffer("\n".join(self.ids).encode(), np.uint8)})

    @classmethod
    def unpack(cls, name: str, entry: Mapping[str, Any], content: bytes) -> Self:
        """The table with this `entry` in the manifest."""
        arrays: dict[str, Any] = safetensors.numpy.load(content)
        return cls(
            name=name,
            ids=arrays["ids"].tobytes().decode().split("\n"),
            **{key: entry[key] for key in ("omic", "family", "public", "samples")},
            **{key: arrays[key] for key in _ARRAYS},
        )
