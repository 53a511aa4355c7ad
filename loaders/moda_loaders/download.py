"""Downloads that are retried, throttled and checked, and that appear whole or not at all."""

import os
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import pooch
import requests

from moda_loaders.errors import InputError
from moda_loaders.knowledge.streams import BAD_FILE, FormatError, cause_of, open_streams

RETRIES = 3
_TIMEOUT_SECONDS = (15, 120)
_CHUNK_BYTES = 1 << 20

OnBytes = Callable[[str, int, int | None], None]


class Downloader:
    """Gets files from one site, or from a `mirror` (else MODA_MIRROR) that has https://HOST/PATH at /HOST/PATH."""

    def __init__(
        self, mirror: str | None, on_bytes: OnBytes = lambda *_: None, seconds_between_calls: float = 0
    ) -> None:
        self._mirror = mirror or os.environ.get("MODA_MIRROR")
        self._on_bytes, self._pause = on_bytes, seconds_between_calls
        self._next_call = 0.0
        pooch.get_logger().setLevel("ERROR")

    def get(
        self, url: str, path: Path, *, md5: str | None = None, optional: bool = False, **body: Mapping[str, Any] | None
    ) -> bool:
        """Put the file at `path`; false if it is `optional` and not there. A `data` or `json` body is posted."""
        address = f"{self._mirror.rstrip('/')}/{url.partition('://')[2]}" if self._mirror else url
        # Hidden until it is checked, so that neither a reader nor a failed update ever meets a bad file.
        staged = path.parent / ".partial" / path.name
        try:
            staged.unlink(missing_ok=True)
            cache = pooch.create(
                staged.parent,
                "",
                registry={path.name: md5 and f"md5:{md5}"},
                urls={path.name: address},
                retry_if_failed=RETRIES,
            )
            cache.fetch(
                path.name, downloader=lambda _, target, __: self._transfer(address, Path(target), path.name, body)
            )
            for stream in open_streams(staged):
                stream.require_data()
                while stream.data.read(_CHUNK_BYTES):
                    pass
            staged.replace(path)
            return True
        except FileNotFoundError:
            if optional:
                return False
            cause = "the server has no such file (404)"
        except requests.HTTPError as error:
            cause = f"the server kept failing ({str(error).partition(' for url')[0]})"
        except requests.exceptions.SSLError as error:
            raise InputError(
                f"{url}: the server's certificate cannot be verified, and MODA never skips that check. Download it in "
                f"a browser to {path}, and run the command again."
            ) from error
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
        except ValueError:
            cause = "it kept arriving with the wrong checksum"
        remedy = "" if body.get("json") else f", or download it yourself to {path}"
        raise InputError(f"{url}: {cause}. Try again later{remedy}.")

    def _transfer(self, url: str, target: Path, name: str, body: Mapping[str, Any]) -> None:
        time.sleep(max(0, self._next_call - time.monotonic()))
        try:
            with requests.request(
                "POST" if any(body.values()) else "GET", url, stream=True, timeout=_TIMEOUT_SECONDS, **body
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
                        self._on_bytes(name, file.tell(), size)
        finally:
            self._next_call = time.monotonic() + self._pause
