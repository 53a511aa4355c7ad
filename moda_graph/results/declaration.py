"""How a run's file is declared. Its place on disk, on a server, in the graph and in the workbook follows from that."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    import pandas as pd

Type = Literal["text", "integer", "number", "flag", "texts", "integers"]


class Column(NamedTuple):
    type: Type
    meaning: str


@dataclass(frozen=True)
class Relationship:
    """A table's form in the graph: `(:Run)-[:TYPE {columns}]->(:Molecule)` for each row, to the molecule in its `id`.

    Each of the `marks` is one more property, which is true for the rows that its function picks from the table.
    With the `target` Pathway it leads to the pathway or gene set in its `id`. With Community it leads from the molecule
    to the run's community in its `community`. With `only` just the rows that this function picks are in the graph.
    """

    type: str
    columns: Sequence[str]
    marks: Mapping[str, Callable[[pd.DataFrame], pd.DataFrame]] = field(default_factory=dict)
    target: Literal["Molecule", "Pathway", "Community"] = "Molecule"
    only: Callable[[pd.DataFrame], pd.DataFrame] | None = None

    @property
    def ends(self) -> list[str]:
        """The columns that name its nodes."""
        return ["id", "community"] if self.target == "Community" else ["id"]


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
    sheet_rows: Callable[[pd.DataFrame], pd.DataFrame] | None = field(default=None, kw_only=True)  # else all
    others: Column | None = field(default=None, kw_only=True)  # columns that the study names
    made_by: str | None = field(default=None, kw_only=True)  # `module:function`, from the run; else its stage makes it
    graph: Relationship | None = field(default=None, kw_only=True)  # written as the run is published

    def __post_init__(self) -> None:
        if self.graph and not (self.shared and {*self.graph.ends, *self.graph.columns} <= self.columns.keys()):
            raise ValueError(f"To be in the graph, '{self.name}' must be shared, and declare `id` and those columns.")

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
