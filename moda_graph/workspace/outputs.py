"""Files that are written where a user asks."""

import os
from collections.abc import Mapping
from pathlib import Path

from moda_loaders.errors import InputError
from moda_loaders.files import write_whole


def refresh_output(path: Path, content: bytes, *, mark: bytes) -> None:
    """Write a file whose name MODA chose, in place of an earlier one of MODA's, which is known by this `mark`."""
    try:
        if os.path.lexists(path) and mark not in path.read_bytes():
            raise InputError(f"{path} is not MODA's, and MODA needs its name; rename it, or name another place.")
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path.resolve(), content)
    except OSError as error:
        raise _cannot_write(path, error) from error


def write_outputs(folder: Path, files: Mapping[str, bytes], *, replace: bool) -> list[Path]:
    """Nothing is written if a file with other contents is in the way, unless it may be replaced."""
    paths = {folder / name: content for name, content in files.items()}
    try:
        for path, content in paths.items():
            if not replace and os.path.lexists(path) and path.read_bytes() != content:
                raise InputError(f"{path} exists; give --replace to replace it, or choose another --output.")
        for path, content in paths.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            write_whole(path.resolve(), content)
    except OSError as error:
        raise _cannot_write(path, error) from error
    return list(paths)


def _cannot_write(path: Path, error: OSError) -> InputError:
    return InputError(f"{path}: cannot be written ({error.strerror}); free some space, or choose another place.")
