"""What the atlas's sources have in common."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.source import Source
from moda_loaders.omics.study_file import Omic

# Samples x features of the named omic, logged and levelled as a study's are. The models do that, so it is passed in.
ToLogs = Callable[[NDArray[np.float64], str, Omic], NDArray[np.float64]]


@dataclass(frozen=True)
class Measurements:
    """One matrix, on a log scale."""

    file: Path
    stem: str  # its name within its source
    omic: str
    public: bool
    values: NDArray[np.floating]  # features x samples, NaN where missing
    rows: NDArray[np.int64]  # the rows of `values` that are molecules; a miRNA precursor's may come twice
    ids: list[str]  # the molecule of each of those


class AtlasSource(Source):
    """A source of matrices, each of which becomes a table of the atlas. It adds no molecule and no relationship."""

    def measurements(self, resolver: Resolver, to_logs: ToLogs) -> Iterator[Measurements]:
        raise NotImplementedError

    def stated_licence(self) -> str:
        return self.licence


def stem_of(name: str) -> str:
    """A file's name without its endings for format and compression."""
    stem = Path(name)
    if stem.suffix.lower() in (".gz", ".bz2", ".xz", ".zst", ".zip"):
        stem = Path(stem.stem)
    return stem.stem
