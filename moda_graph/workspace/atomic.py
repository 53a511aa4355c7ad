"""Folders that appear whole or not at all. Callers hold the workspace's lock."""

import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

from moda_loaders.files import STAGED, write_through

_OLD = ".old-"


def write_folder(path: Path, files: Mapping[str, bytes], once_written: Callable[[], None] = lambda: None) -> None:
    """Create or replace a folder of these files, unless `once_written` fails. `recover` undoes a replacement that
    was cut short."""
    staged, old = path.with_name(STAGED + path.name), path.with_name(_OLD + path.name)
    staged.mkdir(parents=True)
    try:
        for name, content in files.items():
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            write_through(staged / name, content)
        once_written()
        if path.exists():
            path.rename(old)
        staged.rename(path)
    finally:
        recover(path.parent)


def remove_folder(path: Path) -> None:
    """Delete a folder, if it is there."""
    if path.exists():
        shutil.rmtree(path.rename(path.with_name(STAGED + path.name)))


def recover(parent: Path) -> None:
    """Bring back a folder whose replacement never arrived, and clear away what was half written."""
    for old in parent.glob(f"{_OLD}*"):
        if not (original := old.with_name(old.name.removeprefix(_OLD))).exists():
            old.rename(original)
    for leftover in [*parent.glob(f"{STAGED}*"), *parent.glob(f"{_OLD}*")]:
        if leftover.is_dir():
            shutil.rmtree(leftover)
        else:
            leftover.unlink()
