"""Downloading the knowledge sources, and listing them in a graph.toml."""

import os
import time
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import pooch
import requests
import tomlkit

from moda_loaders.errors import InputError, suggest
from moda_loaders.knowledge.files import BAD_FILE, FormatError, cause_of, open_streams
from moda_loaders.knowledge.receipt import Receipt
from moda_loaders.knowledge.registry import SOURCES, GraphFile
from moda_loaders.knowledge.source import Download, Source
from moda_loaders.settings import read_toml, validate
from moda_loaders.text import checksum, read_text

RETRIES = 3
_TIMEOUT_SECONDS = (15, 120)
_CHUNK_BYTES = 1 << 20

OnBytes = Callable[[str, int, int | None], None]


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
        try:
            fresh = _Fetcher(source, root / key, mirror, on_bytes).fetch_all(update)
            outcomes.append(Outcome(key, "downloaded" if fresh else "cached", True))
        except InputError as error:
            outcomes.append(Outcome(key, "failed", local_state(key, root).ready, str(error)))
    return outcomes


class _Fetcher:
    """Pooch retries, and moves a file into place only once it is whole."""

    def __init__(self, source: type[Source], folder: Path, mirror: str | None, on_bytes: OnBytes) -> None:
        self._source, self._folder, self._mirror, self._on_bytes = source, folder, mirror, on_bytes
        self._next_call = 0.0
        pooch.get_logger().setLevel("ERROR")

    def fetch_all(self, update: bool) -> bool:
        """Get whatever is missing or has changed on disk, and say whether anything was."""
        receipt, fresh = Receipt.read(self._folder), False
        for download in self._source.downloads(self._folder):
            path = self._folder / download.name
            # A file with no receipt was put there by its user, and stays.
            if not update and path.exists() and receipt.checksums.get(path.name) in (None, checksum(path)):
                continue
            if self._fetch(download):
                receipt.checksums[path.name], fresh = checksum(path), True
                receipt.write(self._folder)
        if fresh or not receipt.version:
            receipt.version = self._source.release or f"fetched {date.today()}"
            receipt.write(self._folder)
        return fresh

    def _fetch(self, download: Download) -> bool:
        url = f"{self._mirror.rstrip('/')}/{download.url.partition('://')[2]}" if self._mirror else download.url
        # Hidden until it is checked, so that neither a build nor a failed update ever meets a bad file.
        staged = self._folder / ".partial" / download.name
        try:
            staged.unlink(missing_ok=True)
            cache = pooch.create(
                staged.parent, "", registry={download.name: None}, urls={download.name: url}, retry_if_failed=RETRIES
            )
            cache.fetch(
                download.name, downloader=lambda address, target, _: self._transfer(download, address, Path(target))
            )
            for stream in open_streams(staged):
                stream.require_data()
                while stream.data.read(_CHUNK_BYTES):
                    pass
            staged.replace(self._folder / download.name)
            return True
        except FileNotFoundError:
            if download.optional:
                return False
            cause = "the server has no such file (404)"
        except requests.HTTPError as error:
            cause = f"the server kept failing ({str(error).partition(' for url')[0]})"
        except requests.RequestException as error:
            broken = isinstance(error, requests.exceptions.ChunkedEncodingError)
            cause = (
                "the transfer kept breaking off" if broken else f"the server cannot be reached ({type(error).__name__})"
            )
        except BAD_FILE as error:
            cause = (
                f"it cannot be saved ({error.strerror})"
                if isinstance(error, OSError) and error.errno
                else cause_of(error)
            )
        raise InputError(
            f"{download.url}: {cause}. Try again later, or download it yourself to {self._folder / download.name}."
        )

    def _transfer(self, download: Download, url: str, target: Path) -> None:
        time.sleep(max(0, self._next_call - time.monotonic()))
        try:
            with requests.request(
                "POST" if download.form else "GET", url, data=download.form, stream=True, timeout=_TIMEOUT_SECONDS
            ) as response:
                if response.status_code == 404:
                    raise FileNotFoundError(url)
                # Asking again will not help, and could get the user blocked.
                if 400 <= response.status_code < 500 and response.status_code != 429:
                    raise FormatError(f"the server refused ({response.status_code})")
                response.raise_for_status()
                size = int(response.headers.get("Content-Length", 0)) or None
                with target.open("wb") as file:
                    for chunk in response.iter_content(_CHUNK_BYTES):
                        file.write(chunk)
                        self._on_bytes(f"{self._source.title}: {download.name}", file.tell(), size)
        finally:
            self._next_call = time.monotonic() + self._source.seconds_between_calls


def check_graph_file(path: Path) -> None:
    """Refuse a file that `list_in_graph_file` could not add to."""
    if path.exists():
        validate(GraphFile, read_toml(path), path)


def list_in_graph_file(path: Path, root: Path, keys: Iterable[str]) -> None:
    """Add these sources to a graph.toml, or start one. Whatever the file already says stays as it is."""
    document: Any = tomlkit.parse(
        read_text(path) if path.exists() else "# `moda fetch` adds sources here, and keeps your changes.\n"
    )
    listed = document.setdefault("sources", tomlkit.table())
    missing = [key for key in keys if key not in listed]
    for key in missing:
        listed[key] = Path(os.path.relpath((root / key).resolve(), path.resolve().parent)).as_posix()
    if missing:
        try:
            (staged := path.resolve().with_name(f".{path.name}.new")).write_text(
                tomlkit.dumps(document), encoding="utf-8"
            )
            staged.replace(path.resolve())
        except OSError as error:
            raise InputError(
                f"{path}: cannot be written ({error.strerror}); name another with --graph-file."
            ) from error
