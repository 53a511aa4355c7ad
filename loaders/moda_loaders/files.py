"""Files as they lie on disk."""

import hashlib
from pathlib import Path

from moda_loaders.errors import InputError


def require_file(path: Path) -> None:
    """Refuse a path that is not a file."""
    if not path.is_file():
        cause = "this is a folder, not a file" if path.is_dir() else "no such file"
        raise InputError(f"{path}: {cause}; check the path (one inside a .toml file is relative to that file).")


def checksum(path: Path, algorithm: str = "sha256") -> str:
    """The hash of the file's bytes."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, algorithm).hexdigest()
