"""The note that `moda fetch` leaves beside a source's files."""

from pathlib import Path
from typing import Self

from pydantic import BaseModel, ValidationError

_NAME = ".fetched.json"


class Receipt(BaseModel):
    """Each downloaded file's checksum, and once the source is complete, its version."""

    checksums: dict[str, str] = {}
    version: str | None = None

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            return cls.model_validate_json((folder / _NAME).read_bytes())
        except OSError, ValidationError:
            return cls()

    def write(self, folder: Path) -> None:
        (folder / _NAME).write_text(self.model_dump_json(indent=1), encoding="utf-8")


def fetched_version(folder: Path) -> str | None:
    """The release, or else the day of the download, of a source that was fetched whole."""
    return Receipt.read(folder).version
