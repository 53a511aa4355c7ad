"""A run's files in memory: what the stages fill, and what the stores keep."""

import io
import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import safetensors.numpy
from numpy.typing import NDArray

from moda_graph.workspace.delimited import from_text, to_text
from moda_graph.workspace.errors import StoreError, require_known_format

if TYPE_CHECKING:
    import polars as pl

RECORD = "run.json"
PER_SAMPLE = "samples.safetensors"
STUDY_FILE = "study_file.txt"  # the way from the workspace to it
REPORT = "report.html"
# Only their owner may read these. They never leave the workspace, since everyone on a server can read all of it.
# The report draws pca.tsv.
PRIVATE = (PER_SAMPLE, STUDY_FILE, "pca.tsv", REPORT)


def parse_record(content: bytes, place: object) -> dict[str, Any]:
    """The contents of a run.json or manifest.json."""
    try:
        record: dict[str, Any] = json.loads(content)
        require_known_format(record["format_version"], place)
    except (ValueError, KeyError, TypeError) as error:
        raise StoreError(f"{place} is damaged ({error}); restore it from a backup, or delete its folder.") from error
    return record


def format_record(record: dict[str, Any]) -> bytes:
    """The text of a run.json or manifest.json."""
    return (json.dumps(record, indent=2, ensure_ascii=False) + "\n").encode()


@dataclass
class RunFiles:
    """The `record` that is run.json, and the contents of the other files by name."""

    record: dict[str, Any]
    contents: dict[str, bytes] = field(default_factory=dict)

    @classmethod
    def unpack(cls, files: dict[str, bytes], place: object) -> Self:
        return cls(parse_record(files.pop(RECORD, b""), place), files)

    def pack(self) -> dict[str, bytes]:
        return {RECORD: format_record(self.record), **self.contents}

    @property
    def name(self) -> str:
        return str(self.record["name"])

    def table(self, name: str) -> pd.DataFrame:
        table = from_text(self._content(f"{name}.tsv"))
        # MODA 0.1 predicted no flux, and wrote no column for it.
        return table.assign(predicted=False) if name in ("scores", "measured") and "predicted" not in table else table

    def optional_table(self, name: str, columns: list[str]) -> pd.DataFrame:
        """These columns of a table, without rows if the run lacks it."""
        return self.table(name)[columns] if f"{name}.tsv" in self.contents else pd.DataFrame(columns=columns)

    def put_table(self, name: str, table: pd.DataFrame) -> None:
        self.contents[f"{name}.tsv"] = to_text(table).encode()

    def replace_rows(self, name: str, column: str, keys: list[str], rows: pd.DataFrame) -> None:
        """Add rows to a table, which may be new, in place of those that have one of the `keys` in `column`."""
        if f"{name}.tsv" in self.contents:
            earlier = self.table(name).loc[lambda table: ~table[column].isin(keys)]
            columns = rows.columns.union(earlier.columns, sort=False)
            rows = pd.DataFrame([*earlier.to_dict("records"), *rows.to_dict("records")], columns=columns)
        self.put_table(name, rows)

    def frame(self, name: str) -> "pl.DataFrame":
        import polars as pl

        return pl.read_parquet(self._content(f"{name}.parquet"))

    def put_frame(self, name: str, frame: "pl.DataFrame") -> None:
        frame.rechunk().write_parquet(content := io.BytesIO())
        self.contents[f"{name}.parquet"] = content.getvalue()

    def arrays(self, name: str) -> dict[str, NDArray[Any]]:
        return safetensors.numpy.load(self._content(f"{name}.safetensors"))

    def put_arrays(self, name: str, arrays: dict[str, NDArray[Any]]) -> None:
        # safetensors writes memory as it lies, so a transposed view would come back scrambled.
        self.contents[f"{name}.safetensors"] = safetensors.numpy.save(
            {key: np.asarray(array, order="C") for key, array in arrays.items()}
        )

    def _content(self, file: str) -> bytes:
        if file not in self.contents:
            remedy = "use the workspace where the run was made" if file == PER_SAMPLE else "run the study again"
            raise StoreError(f"The run '{self.name}' lacks {file}; {remedy}.")
        return self.contents[file]
