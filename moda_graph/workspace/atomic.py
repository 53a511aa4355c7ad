"""Changing several files of a folder, all or none. Callers hold the workspace's lock.

The folder itself stays, so whatever else a user keeps in it is never touched. The new files are written to a hidden
folder inside it. Renaming that folder commits the change, which is then finished by this process or the next.
"""

import json
import shutil
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from pathlib import Path

from moda_graph.workspace.errors import StoreError
from moda_loaders.files import STAGED, write_in_place_of

COMMITTED = ".moda-committed"
_OBSOLETE = ".obsolete.json"


def update_folder(
    folder: Path,
    files: Mapping[str, bytes],
    *,
    earlier: Collection[str],
    private: Collection[str] = (),
    once_written: Callable[[], None] = lambda: None,
) -> None:
    """Put `files` in place of the `earlier` ones, unless `once_written` fails. A folder left empty is removed."""
    for name in {*files, *earlier}:
        if name != Path(name).name or name.startswith("."):
            raise StoreError(f"{folder}: its record lists '{name}', which is no file of MODA's; take it off the list.")
        if name not in earlier and ((folder / name).exists() or (folder / name).is_symlink()):
            raise StoreError(f"{folder / name} is not MODA's, and MODA needs its name; rename it or move it away.")
    staged = folder / STAGED
    staged.mkdir(parents=True)
    try:
        for name, content in files.items():
            write_in_place_of(folder / name, staged / name, content, private=name in private)
        obsolete = json.dumps(sorted(set(earlier) - set(files))).encode()
        write_in_place_of(folder / _OBSOLETE, staged / _OBSOLETE, obsolete, private=False)
        once_written()
        staged.rename(folder / COMMITTED)
    finally:
        recover(folder)


def recover(folder: Path) -> None:
    """Finish a change that was committed, or clear away one that was not."""
    staged, committed = folder / STAGED, folder / COMMITTED
    if staged.is_dir():
        shutil.rmtree(staged)
    elif committed.is_dir():
        if (listing := committed / _OBSOLETE).exists():
            for name in json.loads(listing.read_bytes()):
                (folder / name).unlink(missing_ok=True)
            listing.unlink()
        for file in list(committed.iterdir()):
            file.replace(folder / file.name)
        committed.rmdir()
    else:
        return
    with suppress(OSError):  # it is not empty
        folder.rmdir()


def undo_swaps(parent: Path, record: str) -> None:
    """MODA 0.3 and earlier swapped whole folders. Bring back one, known by its `record`, that was caught halfway."""
    for old in (path.parent for path in parent.glob(f".old-*/{record}")):
        original = old.with_name(old.name.removeprefix(".old-"))
        new = old.with_name(f".new-{original.name}")
        if (new / record).exists() and not original.exists():
            old.rename(original)
            shutil.rmtree(new)
