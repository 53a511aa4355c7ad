"""Files as they lie on disk."""

import hashlib
import os
from pathlib import Path

from moda_loaders.errors import InputError

STAGED = ".new-"


def require_file(path: Path) -> None:
    """Refuse a path that is not a file."""
    if not path.is_file():
        cause = "this is a folder, not a file" if path.is_dir() else "no such file"
        raise InputError(f"{path}: {cause}; check the path (one inside a .toml file is relative to that file).")


def checksum(path: Path, algorithm: str = "sha256") -> str:
    """The hash of the file's bytes."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, algorithm).hexdigest()


def write_whole(path: Path, content: bytes) -> None:
    """Create or replace a file, so that it appears whole or not at all."""
    staged = path.with_name(STAGED + path.name)
    try:
        write_through(staged, content)
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def write_through(path: Path, content: bytes) -> None:
    """Return only once the disk has it."""
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
