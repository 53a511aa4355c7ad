"""Compressed files, unpacked no further than any real one would be."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from lzma import LZMAError
from pathlib import Path
from typing import IO, Any

from isal.isal_zlib import error as IsalError
from xopen import xopen

_ALWAYS_ALLOWED = 100_000_000
_MOST_RATIO = 250  # real tables and XML reach about 30


class TooLarge(Exception):
    """A file unpacks to more than MODA will read."""


DAMAGED_STREAM: tuple[type[Exception], ...] = (OSError, EOFError, zlib.error, IsalError, LZMAError)  # type: ignore[assignment]


def require_plausible(unpacked: int, path: Path) -> None:
    """Refuse a size that only an archive bomb has."""
    if unpacked > _ALWAYS_ALLOWED and unpacked > _MOST_RATIO * path.stat().st_size:
        raise TooLarge(f"it unpacks to over {_MOST_RATIO} times its size, which no real data do")


@contextmanager
def open_unpacked(path: Path) -> Iterator[io.RawIOBase]:
    """The file's content, whatever its compression."""
    with xopen(path, "rb", threads=0) as stream:
        yield _Counted(stream, path)


def open_zip(file: Path | IO[bytes], path: Path) -> zipfile.ZipFile:
    """A member is never read beyond the size that it declares, so the sum can be judged at once."""
    archive = zipfile.ZipFile(file)
    require_plausible(sum(entry.file_size for entry in archive.infolist()), path)
    return archive


class _Counted(io.RawIOBase):
    def __init__(self, stream: Any, path: Path) -> None:
        self._stream, self._path, self._total = stream, path, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count: int = self._stream.readinto(buffer)
        self._total += count
        require_plausible(self._total, self._path)
        return count
