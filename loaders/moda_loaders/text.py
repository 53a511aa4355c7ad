"""A user's file as text, whatever its compression and encoding."""

import hashlib
import zlib
from lzma import LZMAError
from pathlib import Path

import chardet
from isal.isal_zlib import error as IsalError
from xopen import xopen

from moda_loaders.errors import InputError

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
DAMAGED_STREAM: tuple[type[Exception], ...] = (OSError, EOFError, zlib.error, IsalError, LZMAError)  # type: ignore[assignment]


def require_file(path: Path) -> None:
    """Refuse a path that is not a file."""
    if not path.is_file():
        cause = "this is a folder, not a file" if path.is_dir() else "no such file"
        raise InputError(f"{path}: {cause}; check the path (one inside a .toml file is relative to that file).")


def read_bytes(path: Path) -> bytes:
    """The file's content, uncompressed."""
    require_file(path)
    try:
        with xopen(path, "rb", threads=0) as stream:
            return stream.read()
    except DAMAGED_STREAM as error:
        raise InputError(f"{path}: cannot be read ({error}); copy or download it again.") from error


def read_text(path: Path) -> str:
    """The file's text."""
    return decode(read_bytes(path), path)


def decode(content: bytes, path: Path) -> str:
    """A file's content as text, with Unix line ends."""
    encoding = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None or "\0" in (text := content.decode(encoding, errors="replace")):
        raise InputError(f"{path}: this is not a text file; save it as CSV, TSV or TOML text in UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def checksum(path: Path, algorithm: str = "sha256") -> str:
    """The hash of the file as it lies on disk."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, algorithm).hexdigest()
