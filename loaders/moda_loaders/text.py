"""A user's file as text, whatever its compression and encoding."""

import io
from pathlib import Path

import chardet

from moda_loaders.errors import InputError
from moda_loaders.files import require_file
from moda_loaders.unpacking import DAMAGED_STREAM, TooLarge, open_unpacked

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")
_MOST_BYTES = 4_000_000_000
_CHUNK_BYTES = 1 << 20


def read_bytes(path: Path) -> bytes:
    """The file's content, uncompressed."""
    require_file(path)
    content = io.BytesIO()
    try:
        with open_unpacked(path) as stream:
            while content.write(stream.read(_CHUNK_BYTES)):
                if content.tell() > _MOST_BYTES:
                    raise InputError(f"{path}: it holds over {_MOST_BYTES / 1e9:g} GB; split it into several files.")
    except TooLarge as error:
        raise InputError(f"{path}: {error}; if you trust it, unpack it yourself.") from error
    except DAMAGED_STREAM as error:
        raise InputError(f"{path}: cannot be read ({error}); copy or download it again.") from error
    return content.getvalue()


def read_text(path: Path) -> str:
    """The file's text."""
    return decode(read_bytes(path), path)


def decode(content: bytes, path: Path) -> str:
    """A file's content as text, with Unix line ends."""
    encoding = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=_ENCODINGS)["encoding"]
    if encoding is None or "\0" in (text := content.decode(encoding, errors="replace")):
        raise InputError(f"{path}: this is not a text file; save it as CSV, TSV or TOML text in UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
