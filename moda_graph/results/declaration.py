"""How a run's file is declared. Its place on disk, on a server and in the workbook follows from that."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Type = Literal["text", "integer", "number", "flag", "texts", "integers"]


class Column(NamedTuple):
    type: Type
    meaning: str


@dataclass(frozen=True)
class File:
    """Doing its `stage` again discards it. It stays in the workspace, readable by its owner alone, unless `shared`."""

    name: str  # may hold a * for the part that varies
    stage: str
    meaning: str
    shared: bool = field(default=False, kw_only=True)

    @property
    def pattern(self) -> str:
        return self.name


@dataclass(frozen=True)
class Table(File):
    """A TSV file. Its columns stand in this order; those that a study has no use for are left out."""

    columns: Mapping[str, Column]
    sheet: str | None = field(default=None, kw_only=True)  # its title in the workbook
    others: Column | None = field(default=None, kw_only=True)  # columns that the study names
    made_by: str | None = field(default=None, kw_only=True)  # `module:function`, from the run; else its stage makes it

    @property
    def pattern(self) -> str:
        return f"{self.name}.tsv"

    def type_of(self, column: str) -> Type:
        if declared := self.columns.get(column, self.others):
            return declared.type
        raise KeyError(f"The table '{self.name}' declares no column '{column}'.")


def text(meaning: str) -> Column:
    return Column("text", meaning)


def integer(meaning: str) -> Column:
    return Column("integer", meaning)


def number(meaning: str) -> Column:
    return Column("number", meaning)


def flag(meaning: str) -> Column:
    return Column("flag", meaning)


def texts(meaning: str) -> Column:
    return Column("texts", meaning)


def integers(meaning: str) -> Column:
    return Column("integers", meaning)
