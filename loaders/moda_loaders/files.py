"""Files as they lie on disk."""

import hashlib
import os
import stat
from functools import partial
from pathlib import Path

from moda_loaders.errors import InputError

STAGED = ".moda-staged"


def require_file(path: Path) -> None:
    """Refuse a path that is not a file."""
    if not path.is_file():
        cause = "this is a folder, not a file" if path.is_dir() else "no such file"
        raise InputError(f"{path}: {cause}; check the path (one inside a .toml file is relative to that file).")


def checksum(path: Path, algorithm: str = "sha256") -> str:
    """The hash of the file's bytes."""
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, algorithm).hexdigest()


def write_whole(path: Path, content: bytes, *, private: bool = False) -> None:
    """Create or replace a file, so that it appears whole or not at all."""
    staged = path.with_name(f"{STAGED}-{path.name}")
    staged.unlink(missing_ok=True)
    try:
        write_in_place_of(path, staged, content, private=private)
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def write_in_place_of(path: Path, staged: Path, content: bytes, *, private: bool) -> None:
    """Write the new file `staged` with the permissions of `path`, and return only once the disk has it.

    A `private` file is its owner's alone, unless `path` was shared with a group and no further.
    """
    earlier = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
    if private and earlier is not None and earlier & stat.S_IRWXO:
        earlier = None
    first_mode = 0o600 if private or earlier is not None else 0o666
    with open(staged, "wb", opener=partial(os.open, mode=first_mode)) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if earlier is not None:
        staged.chmod(earlier)
