"""Downloading the knowledge sources, and listing them in a graph.toml."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import tomlkit

from moda_loaders.download import Downloader, OnBytes
from moda_loaders.errors import InputError, suggest
from moda_loaders.files import checksum, write_whole
from moda_loaders.knowledge.receipt import Receipt, fetched_version
from moda_loaders.knowledge.registry import SOURCES, GraphFile
from moda_loaders.knowledge.source import Source
from moda_loaders.settings import read_toml, relative_to, validate
from moda_loaders.text import read_text


@dataclass(frozen=True)
class Outcome:
    """What became of one source. `ready` means that its files are all there, from this download or an earlier one."""

    source: str
    status: str
    ready: bool
    note: str = ""


def local_state(key: str, root: Path) -> Outcome:
    """Whether a source is in its folder under `root`, and if not, what it takes."""
    source, folder = SOURCES[key], root / key
    by_hand = not source.addresses and any(folder.glob("[!.]*"))
    if by_hand or Receipt.read(folder).version:
        return Outcome(key, "fetched", True)
    if not source.addresses:
        return Outcome(
            key, "manual", False, f"Scripts cannot fetch it. Put {source.expects}, in {folder}; then run `moda fetch`."
        )
    if source.terms:
        return Outcome(
            key, "needs licence", False, f"Read {source.terms}; if you accept, run `moda fetch --accept-licence {key}`."
        )
    return Outcome(key, "not fetched", False, "Run `moda fetch`.")


def describe_sources(root: Path, built: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """A row for every source, given the provenance of those that a graph was `built` from."""
    for key, source in SOURCES.items():
        state = Outcome(key, "in graph", True) if key in built else local_state(key, root)
        version = built[key]["version"] if key in built else fetched_version(root / key) or source.release
        facts = {"source": key, "title": source.title, "version": version, "licence": source.licence}
        yield facts | {"status": state.status, "note": state.note}


def fetch_sources(
    root: Path,
    keys: Collection[str] = (),
    *,
    accepted: Collection[str] = (),
    update: bool = False,
    mirror: str | None = None,
    on_bytes: OnBytes = lambda *_: None,
) -> list[Outcome]:
    """Download these sources, or all, each into its own folder. One that fails does not stop the others.

    A source with terms to accept is not contacted unless it is in `accepted`.
    """
    for key in (*keys, *accepted):
        if key not in SOURCES:
            raise InputError(f"There is no source '{key}'; {suggest(key, SOURCES)}")
    outcomes = []
    for key, source in SOURCES.items():
        if keys and key not in keys and key not in accepted:
            continue
        if not source.addresses or (source.terms and key not in accepted):
            outcomes.append(local_state(key, root))
            continue
        downloader = Downloader(mirror, on_bytes, source.seconds_between_calls)
        try:
            fresh, failures = _fetch_source(source, root / key, downloader, update)
            note = f"A build can do without this: {failures[0]}" if failures else ""
            outcomes.append(Outcome(key, "downloaded" if fresh else "cached", True, note))
        except InputError as error:
            outcomes.append(Outcome(key, "failed", local_state(key, root).ready, str(error)))
    return outcomes


def _fetch_source(source: type[Source], folder: Path, downloader: Downloader, update: bool) -> tuple[bool, list[str]]:
    """Get whatever is missing or has changed on disk. Gives whether anything was, and why optional files failed."""
    receipt, fresh, failures = Receipt.read(folder), False, []
    for download in source.downloads(folder):
        path = folder / download.name
        # A file with no receipt was put there by its user, and stays.
        if not update and path.exists() and receipt.checksums.get(path.name) in (None, checksum(path)):
            continue
        try:
            if downloader.get(download.url, path, optional=download.may_not_exist, data=download.form):
                receipt.checksums[path.name], fresh = checksum(path), True
                receipt.write(folder)
        except InputError as error:
            if not download.optional:
                raise
            failures.append(str(error))
    if fresh or not receipt.version:
        receipt.version = source.release or f"fetched {date.today()}"
        receipt.write(folder)
    return fresh, failures


def check_graph_file(path: Path) -> None:
    """Refuse a file that `list_in_graph_file` could not add to."""
    if path.exists():
        validate(GraphFile, read_toml(path), path)


def list_in_graph_file(path: Path, root: Path, keys: Iterable[str]) -> None:
    """Add these sources to a graph.toml, or start one. Whatever the file already says stays as it is."""
    document: Any = tomlkit.parse(
        read_text(path) if path.exists() else "# `moda fetch` adds sources here, and keeps your changes.\n"
    )
    listed = {key for section in document.values() for key in section}
    missing = [key for key in keys if key not in listed]
    for key in missing:
        document.setdefault(SOURCES[key].section, tomlkit.table())[key] = relative_to(root / key, path.parent)
    if missing:
        try:
            write_whole(path.resolve(), tomlkit.dumps(document).encode())
        except OSError as error:
            raise InputError(
                f"{path}: cannot be written ({error.strerror}); name another with --graph-file."
            ) from error
