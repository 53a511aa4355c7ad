"""A source's files as streams, whether they lie loose, compressed or inside an archive."""

import io
import re
import tarfile
import zipfile
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, cast

import ijson
import polars as pl
from lxml import etree
from pydantic import ValidationError

from moda_loaders.errors import InputError
from moda_loaders.files import require_file
from moda_loaders.unpacking import DAMAGED_STREAM, TooLarge, open_unpacked, open_zip, require_plausible

_BLOCK_BYTES = 4 << 20  # larger ones are slower: each would be fresh memory from the system
_BATCH_ROWS = 300_000
_HEAD_BYTES = 1 << 16
_WEB_PAGE = re.compile(
    r"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html|head|body)", re.IGNORECASE | re.DOTALL
)
_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class FormatError(Exception):
    """A file is not what its source publishes. The build adds which source and file."""


BAD_FILE: tuple[type[Exception], ...] = (
    FormatError,
    TooLarge,
    *DAMAGED_STREAM,
    zipfile.BadZipFile,
    tarfile.TarError,
    etree.XMLSyntaxError,
    ValidationError,
    ijson.JSONError,
    UnicodeDecodeError,
    pl.exceptions.ComputeError,
)


def cause_of(error: Exception) -> str:
    """What one of `BAD_FILE` says about the file."""
    detail = str(error).partition("\n")[0]
    return detail if isinstance(error, FormatError | TooLarge) else f"it is damaged or cut short ({detail})"


@dataclass(frozen=True)
class Stream:
    """One uncompressed file, to be read once."""

    name: str
    head: str
    data: IO[bytes]

    @property
    def first_line(self) -> str:
        return self.head.lstrip("\r\n").partition("\n")[0].rstrip("\r")

    def require_data(self) -> None:
        """Refuse what servers send, with a status of success, in place of the data."""
        if not self.head.strip():
            raise FormatError("it is empty")
        if _WEB_PAGE.match(self.head):
            raise FormatError("it is a web page, which a server sent in place of the data")
        if self.head.startswith("Something is not entirely good"):
            raise FormatError(f"it is an error message from the server ({' '.join(self.head.split())[:200]})")

    def blocks(self, prefix: bytes = b"", *, quoted: bool = False) -> Iterator[bytes]:
        """Whole lines after `prefix`, a bounded amount at a time. The next is unpacked while this one is parsed."""

        def read() -> bytes:
            lines = [self.data.read(_BLOCK_BYTES), self.data.readline()]
            # A quoted cell may hold line ends.
            is_open = quoted and sum(each.count(b'"') for each in lines) % 2
            while is_open and lines[-1]:
                lines.append(self.data.readline())
                is_open = not lines[-1].count(b'"') % 2
            return lines[0] and b"".join((prefix, *lines))

        with ThreadPoolExecutor(1) as reader:
            ahead = reader.submit(read)
            while block := ahead.result():
                ahead = reader.submit(read)
                yield block

    def batches(
        self,
        columns: dict[str, str | int],
        *,
        header: bool = True,
        separator: str = "\t",
        quoted: bool = False,
        integers: Collection[str] = (),
    ) -> Iterator[pl.DataFrame]:
        """The table's rows, a batch at a time, as text but for `integers`. `columns` are headings or positions."""
        headings = self.headings(separator)
        if header:
            while not self.data.readline().strip():
                pass
        positions = {}
        for name, wanted in columns.items():
            if wanted not in (range(len(headings)) if isinstance(wanted, int) else headings):
                raise FormatError(f"it lacks column {wanted + 1 if isinstance(wanted, int) else repr(wanted)}")
            positions[name] = str(wanted if isinstance(wanted, int) else headings.index(wanted))
        # A header of our own before each block fixes the number of columns, whatever its first row has.
        ruler = separator.join(map(str, range(len(headings)))).encode() + b"\n"
        parsed: list[pl.DataFrame] = []
        for block in chain(self.blocks(ruler, quoted=quoted), [ruler]):
            parsed.append(
                pl.read_csv(
                    block,
                    columns=sorted(set(positions.values())),
                    separator=separator,
                    quote_char='"' if quoted else None,
                    infer_schema=False,
                    schema_overrides={positions[name]: pl.Int32 for name in integers},
                    encoding="utf8-lossy",
                    truncate_ragged_lines=True,
                )
            )
            if block is ruler or sum(map(len, parsed)) >= _BATCH_ROWS:
                rows, parsed = pl.concat(parsed).select(**positions), []
                yield rows.filter(pl.any_horizontal(pl.all().is_not_null())) if rows.to_series(0).has_nulls() else rows

    def table(
        self, columns: dict[str, str | int], *, header: bool = True, separator: str = "\t", quoted: bool = False
    ) -> pl.DataFrame:
        """All of `batches` at once, for a file that is never large."""
        return pl.concat(self.batches(columns, header=header, separator=separator, quoted=quoted))

    def headings(self, separator: str = "\t") -> list[str]:
        """The cells of the first line."""
        return [cell.strip('"# ') for cell in self.first_line.split(separator)]


def list_files(paths: Sequence[Path]) -> list[Path]:
    """The files named, and those in the folders named, in a fixed order."""
    files: list[Path] = []
    for path in paths:
        if path.is_dir():
            found = sorted(file for file in path.rglob("*") if file.is_file() and _is_visible(file.relative_to(path)))
            if not found:
                raise InputError(f"{path}: the folder is empty; put the source's files there.")
            files += found
        else:
            require_file(path)
            files.append(path)
    return list(dict.fromkeys(files))


def open_streams(path: Path) -> Iterator[Stream]:
    """The file itself, or each file in it if it is an archive."""
    with open_unpacked(path) as raw:
        whole = _stream(path.name, raw)
        if whole.head.startswith("PK\x03\x04"):
            with open_zip(path, path) as archive:
                for entry in archive.infolist():
                    if not entry.is_dir() and _is_visible(PurePosixPath(entry.filename)):
                        with archive.open(entry) as member:
                            yield _stream(entry.filename, member)
        elif whole.head[257:262] == "ustar":
            with tarfile.open(fileobj=whole.data, mode="r|") as tar:
                declared = 0  # a sparse member is larger than its bytes in the archive
                for info in tar:
                    require_plausible(declared := declared + info.size, path)
                    if info.isfile() and _is_visible(PurePosixPath(info.name)):
                        yield _stream(info.name, cast(IO[bytes], tar.extractfile(info)))
            # The compression's checksum comes after the last member.
            whole.data.read()
        else:
            yield whole


def _is_visible(path: Path | PurePosixPath) -> bool:
    return not any(part.startswith((".", "__MACOSX")) for part in path.parts)


def _stream(name: str, data: IO[bytes] | io.RawIOBase) -> Stream:
    buffered = io.BufferedReader(cast(io.RawIOBase, data), _HEAD_BYTES)
    head = buffered.peek(_HEAD_BYTES)
    if head.startswith(_BYTE_ORDER_MARK):
        head = head[len(buffered.read(len(_BYTE_ORDER_MARK))) :]
    return Stream(PurePosixPath(name).name, head.decode("latin-1"), buffered)
