"""A run in memory: what the stages fill, and what the stores keep."""

import io
import json
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import safetensors.numpy
from numpy.typing import NDArray

from moda_graph.results import catalogue
from moda_graph.results.catalogue import PER_SAMPLE, RECORD
from moda_graph.results.contents import Contents
from moda_graph.results.record import RunRecord
from moda_graph.workspace.delimited import conform, from_text, to_text
from moda_graph.workspace.errors import StoreError, require_known_format

if TYPE_CHECKING:
    import polars as pl


def parse_json(content: bytes, place: object) -> dict[str, Any]:
    """The contents of a run.json or manifest.json."""
    try:
        parsed: dict[str, Any] = json.loads(content)
        require_known_format(parsed["format_version"], place)
    except (ValueError, KeyError, TypeError) as error:
        raise _damaged(place, error) from error
    return parsed


def parse_record(content: bytes, place: object) -> RunRecord:
    """A run.json of any format so far."""
    try:
        return RunRecord.model_validate(parse_json(content, place))
    except ValueError as error:
        raise _damaged(place, " ".join(str(error).splitlines()[1:3])) from error


def _damaged(place: object, cause: object) -> StoreError:
    return StoreError(f"{place} is damaged ({cause}); restore it from a backup, or delete its folder.")


def format_json(content: dict[str, Any]) -> bytes:
    """The text of a run.json or manifest.json."""
    return (json.dumps(content, indent=2, ensure_ascii=False) + "\n").encode()


class RunFiles:
    """The `record` that is run.json, and the `contents` of the other files by name.

    A table is named without its ending, and must be declared in `results/catalogue.py`.
    """

    def __init__(self, record: RunRecord, contents: Mapping[str, bytes] = {}) -> None:
        self.record = record
        self.contents = Contents(contents)

    def copy(self) -> Self:
        """A run that can be changed without changing this one."""
        copy = type(self)(self.record.model_copy(deep=True))
        copy.contents = self.contents.copy()
        return copy

    def pack(self) -> dict[str, bytes]:
        return {RECORD: format_json(self.record.as_json()), **self.contents}

    @property
    def name(self) -> str:
        return self.record.name

    def has_table(self, name: str) -> bool:
        return f"{name}.tsv" in self.contents

    def table(self, name: str) -> pd.DataFrame:
        read = partial(from_text, table=catalogue.table(name))
        return self.contents.value(self._required(f"{name}.tsv"), read).copy()

    def optional_table(self, name: str) -> pd.DataFrame:
        """Without rows if the run lacks it."""
        if self.has_table(name):
            return self.table(name)
        declared = catalogue.table(name)
        return conform(pd.DataFrame(columns=list(declared.columns)), declared)

    def put_table(self, name: str, table: pd.DataFrame) -> None:
        self.contents.put(f"{name}.tsv", conform(table, catalogue.table(name)), _table_bytes)

    def replace_rows(self, name: str, column: str, keys: list[str], rows: pd.DataFrame) -> None:
        """Add rows to a table, which may be new, in place of those that have one of the `keys` in `column`."""
        if self.has_table(name):
            earlier = self.table(name).loc[lambda table: ~table[column].isin(keys)]
            columns = rows.columns.union(earlier.columns, sort=False)
            rows = pd.DataFrame([*earlier.to_dict("records"), *rows.to_dict("records")], columns=columns)
        self.put_table(name, rows)

    def frame(self, name: str) -> pl.DataFrame:
        import polars as pl

        return self.contents.value(self._required(f"{name}.parquet"), pl.read_parquet)

    def put_frame(self, name: str, frame: pl.DataFrame) -> None:
        self.contents.put(f"{name}.parquet", frame.rechunk(), _frame_bytes)

    def arrays(self, name: str) -> dict[str, NDArray[Any]]:
        return safetensors.numpy.load(self.contents[self._required(f"{name}.safetensors")])

    def put_arrays(self, name: str, arrays: dict[str, NDArray[Any]]) -> None:
        # safetensors writes memory as it lies, so a transposed view would come back scrambled.
        self.contents[f"{name}.safetensors"] = safetensors.numpy.save(
            {key: np.asarray(array, order="C") for key, array in arrays.items()}
        )

    def _required(self, file: str) -> str:
        if file not in self.contents:
            remedy = "use the workspace where the run was made" if file == PER_SAMPLE else "run the study again"
            raise StoreError(f"The run '{self.name}' lacks {file}; {remedy}.")
        return file


def _table_bytes(table: pd.DataFrame) -> bytes:
    return to_text(table).encode()


def _frame_bytes(frame: pl.DataFrame) -> bytes:
    frame.write_parquet(content := io.BytesIO())
    return content.getvalue()
