"""The columns of a table of results: which statistic each holds, of which contrast, and on which scale."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd
import polars as pl

from moda_loaders.errors import InputError
from moda_loaders.table import Table

# These help to find the header under any titles.
USUAL_HEADINGS = (
    *("log2FoldChange", "logFC", "log2FC", "avg_log2FC", "avg_logFC", "log2(fold_change)", "log2(FC)", "FC"),
    *("pvalue", "P.Value", "p_value", "p_val", "raw.pval", "padj", "adj.P.Val", "FDR", "p_val_adj", "q_value"),
)
_P, _CHANGE = "p~(?:values?|vals?)", "(?:fold~changes?|fc)"
# A ~ stands for any punctuation, or none. The first kind that fits a heading holds: `p_val_adj` is no p-value.
_SPELLINGS = {
    "adjusted": rf"(?:p|{_P})~ad?j(?:ust(?:ed)?)?|adj(?:usted)?~(?:{_P}|p)|fdr(?:~{_P})?|q~val(?:ue)?",
    "-log10 p": rf"(?:-|minus|neg|x\.)~log~10~(?:{_P}|p)",
    "p": rf"(?:raw~)?{_P}|raw~p|^p$",
    # Up to version 3, Seurat's were natural logarithms.
    "ln": rf"avg~logfc|ln~{_CHANGE}",
    "log10": rf"log~10~{_CHANGE}",
    "log2": rf"(?:avg~)?log~2~(?:{_CHANGE}|ratio)|log~{_CHANGE}|l2?fc|(?:{_CHANGE}|abundance~ratio)~log2",
    "ratio": rf"{_CHANGE}|abundance~ratio",
}
_HEADINGS = {
    kind: re.compile(
        rf"(?:(.*?)[\W_])??(?:abundance ratio )?(?:{spellings.replace('~', r'[\W_]*')})(?:[\W_](.*)|(\d+))?", re.I
    )
    for kind, spellings in _SPELLINGS.items()
}
_TO_LOG2 = {"log2": 1, "ln": 1 / math.log(2), "log10": math.log2(10)}
# Older Cuffdiff writes the largest number that there is.
_INFINITE = r"(?i)^[+-]?(inf(inity)?|1\.79769e\+308)$"


@dataclass(frozen=True)
class Column:
    """A statistic's position, and its kind among `_SPELLINGS`."""

    position: int
    kind: str


@dataclass(frozen=True)
class Block:
    """One contrast's columns. It has a p-value, an adjusted one, or both."""

    change: Column
    p_value: Column | None
    adjusted: Column | None

    @property
    def positions(self) -> list[int]:
        return [column.position for column in (self.change, self.p_value, self.adjusted) if column]

    def read(self, table: Table) -> pd.DataFrame:
        """`log2_fold_change`, which may be infinite, `p_value` and `fdr`. Without p-values, the adjusted stand in."""
        cells = table.cells[:, self.positions]
        infinite = cells.select(pl.all().str.contains(_INFINITE).fill_null(False)).to_numpy()
        signs = np.where(cells.select(pl.all().str.starts_with("-").fill_null(False)).to_numpy(), -1, 1)
        finite = table.cells.with_columns(pl.nth(self.positions).str.replace(_INFINITE, "NA"))
        numbers = Table(table.origin, table.header, finite, table.separator).numbers(self.positions)
        changes, p_values, *_ = columns = np.where(infinite, signs * np.inf, numbers).T
        statistics = pd.DataFrame(
            {
                "log2_fold_change": self._as_log2(changes, table),
                "p_value": 10**-p_values if self.p_value and self.p_value.kind == "-log10 p" else p_values,
                "fdr": columns[-1] if self.adjusted else np.nan,
            }
        )
        probabilities = statistics[["p_value", "fdr"]]
        if ((probabilities < 0) | (probabilities > 1)).any(axis=None):
            raise InputError(
                f"{table.origin}: a p-value lies outside 0 to 1; give the values themselves, not their logarithms."
            )
        return statistics

    def _as_log2(self, changes: np.ndarray, table: Table) -> np.ndarray:
        if self.change.kind in _TO_LOG2:
            return np.asarray(changes * _TO_LOG2[self.change.kind])
        # Partek and IPA write a halving as -2, so that no change lies between -1 and 1.
        if (changes < 0).any() and (np.abs(changes) < 1).any():
            raise InputError(
                f"{table.origin}: '{table.header[self.change.position]}' has values below zero, so it is no plain "
                "ratio; head it log2FC, log10FC or lnFC, to say which logarithm it is."
            )
        with np.errstate(divide="ignore"):
            return np.asarray(np.log2(np.abs(changes)) * np.where(changes < 0, -1, 1))

    def notes(self, table: Table) -> list[str]:
        """How the table's statistics were brought into MODA's terms."""
        heading, kind = table.header[self.change.position], self.change.kind
        meanings = {"ln": "a natural logarithm", "log10": "a logarithm to base 10", "ratio": "a plain ratio"}
        notes = [f"'{heading}' was read as {meanings[kind]}, and converted to log2."] if kind in meanings else []
        if not self.p_value:
            notes.append("There are only adjusted p-values, which also rank the features.")
        if not self.adjusted:
            notes.append(
                "There are no adjusted p-values, so Benjamini and Hochberg's were made from the table's rows. They "
                "are too small if tested rows were left out."
            )
        return notes


def side_by_side(table: Table) -> dict[str, Block]:
    """Each contrast's columns. It is named by what its headings have besides the statistic, or else by its number."""
    found: dict[str, dict[str, list[Column]]] = defaultdict(lambda: defaultdict(list))
    for position, heading in enumerate(table.header):
        for kind, pattern in _HEADINGS.items():
            if match := pattern.fullmatch(heading):
                found[" ".join(filter(None, match.groups())).strip(" ._-:()[]")][kind].append(Column(position, kind))
                break
    blocks = {}
    for name, columns in found.items():
        changes = columns["log2"] or columns["ln"] or columns["log10"] or columns["ratio"]
        p_values, adjusted = columns["p"] or columns["-log10 p"], columns["adjusted"]
        # A spare fold change may be the shrunken one, but with a p-value of its own it is another contrast.
        for number, change in enumerate(changes[: max(len(p_values), len(adjusted))]):
            p_value, fdr = (each[number] if number < len(each) else None for each in (p_values, adjusted))
            blocks[f"{name or 'columns'} {number + 1}" if number else name] = Block(change, p_value, fdr)
    if not blocks:
        has_change = any(columns[kind] for columns in found.values() for kind in (*_TO_LOG2, "ratio"))
        raise _lacking(table, "pvalue or padj" if has_change else "log2FC, or FC for a plain ratio")
    most = max(len(block.positions) for block in blocks.values())
    for block in blocks.values():
        if len(block.positions) < most:
            lacking = "padj" if block.p_value else "pvalue"
            raise _lacking(table, f"{lacking} to go with '{table.header[block.change.position]}'")
    return blocks


def _lacking(table: Table, wanted: str) -> InputError:
    return InputError(f"{table.origin}: no column is headed {wanted}, or the like; give that column such a heading.")
