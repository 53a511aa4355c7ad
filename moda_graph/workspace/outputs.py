"""Files that are written where a user asks."""

import os
from collections.abc import Mapping
from pathlib import Path

from moda_graph.workspace import atomic
from moda_loaders.errors import InputError


def write_outputs(folder: Path, files: Mapping[str, bytes], *, replace: bool) -> list[Path]:
    """Nothing is written if a file with other contents is in the way, unless it may be replaced."""
    paths = {folder / name: content for name, content in files.items()}
    try:
        for path, content in paths.items():
            if not replace and os.path.lexists(path) and path.read_bytes() != content:
                raise InputError(f"{path} exists; give --replace to replace it, or choose another --output.")
        for path, content in paths.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            atomic.write_file(path, content)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}); choose another --output.") from error
    return list(paths)
