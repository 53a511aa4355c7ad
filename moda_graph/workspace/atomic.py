"""Files and folders that appear whole or not at all. Callers hold the workspace's lock."""

import os
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path

_NEW, _OLD = ".new-", ".old-"


def write_file(path: Path, content: bytes) -> None:
    """Create or replace a file."""
    staged = path.with_name(_NEW + path.name)
    try:
        _write_through(staged, content)
        staged.replace(path)
    finally:
        staged.unlink(missing_ok=True)


def write_folder(path: Path, files: Mapping[str, bytes], once_written: Callable[[], None] = lambda: None) -> None:
    """Create or replace a folder of these files, unless `once_written` fails. `recover` undoes a replacement that
    was cut short."""
    staged, old = path.with_name(_NEW + path.name), path.with_name(_OLD + path.name)
    staged.mkdir(parents=True)
    try:
        for name, content in files.items():
            (staged / name).parent.mkdir(parents=True, exist_ok=True)
            _write_through(staged / name, content)
        once_written()
        if path.exists():
            path.rename(old)
        staged.rename(path)
    finally:
        recover(path.parent)


def remove_folder(path: Path) -> None:
    """Delete a folder, if it is there."""
    if path.exists():
        shutil.rmtree(path.rename(path.with_name(_NEW + path.name)))


def recover(parent: Path) -> None:
    """Bring back a folder whose replacement never arrived, and clear away what was half written."""
    for old in parent.glob(f"{_OLD}*"):
        if not (original := old.with_name(old.name.removeprefix(_OLD))).exists():
            old.rename(original)
    for leftover in [*parent.glob(f"{_NEW}*"), *parent.glob(f"{_OLD}*")]:
        if leftover.is_dir():
            shutil.rmtree(leftover)
        else:
            leftover.unlink()


def _write_through(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
