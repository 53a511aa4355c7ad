"""The sample table: who is in which group, which samples share a patient, and what else differs between them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from moda_loaders.errors import InputError, some_of, suggest
from moda_loaders.grid import MISSING, Grid, fold
from moda_loaders.omics.inputs import open_table
from moda_loaders.omics.layout import locate_groups, locate_numbers, text_share
from moda_loaders.omics.study_file import Samples
from moda_loaders.table import Table
from moda_loaders.text import read_text

_ABSENT = set(MISSING) - {"none", "nd", "filtered"}
_ID_HEADINGS = ("sample", "sample_id", "sampleid", "sample_name", "id")


@dataclass(frozen=True)
class SampleSheet:
    """The samples that take part in a contrast, indexed by row of the `table`."""

    table: Table
    samples: pd.DataFrame  # id, group and patient
    covariates: dict[str, pd.DataFrame]  # each as numeric columns
    other_groups: dict[str, int]  # how many samples have each label that no contrast names
    attributes_in_files: frozenset[str]  # the labels of rows in the omics' files that are no features

    def names(self, column: str | None) -> "pd.Series[str]":
        """What a matrix calls each sample that it may have. A sample may be listed again, but not differently."""
        names = _text(self.table, column)[self.samples.index].dropna() if column else self.samples["id"]
        details = pd.concat(
            [names, self.samples[["group", "patient"]], *self.covariates.values()], axis=1, join="inner"
        )
        names = names[~details.set_axis(range(details.shape[1]), axis=1).duplicated()]
        if (repeated := names[names.duplicated()]).size:
            raise InputError(
                f"{self.table.origin}: {some_of(repeated.unique())} appears in more than one row with different "
                "details; keep one row for each sample."
            )
        return names


def read_samples(settings: Samples, grids: Mapping[tuple[str, int | str], Grid]) -> SampleSheet:
    """Read the sample table; or with none, take it from the omics' `grids`, which are keyed by omic and file."""
    in_files: frozenset[str] = frozenset()
    if not settings.has_table:
        in_files = frozenset(map(fold, [settings.group or "group", *_attributes(settings)]))
        table, id_column, group_column = _from_grids(settings, grids), "sample", "group"
    else:
        group_column = settings.group or "group"
        wanted = [settings.id or "sample", group_column, *_attributes(settings)]
        table = open_table(settings.file, "samples", wanted, settings.sheet)
        id_column = settings.id or next(
            (name for name in _ID_HEADINGS if table.find(name) is not None), table.header[0]
        )
    ids, labels = _text(table, id_column), pd.Series(table.column(group_column).to_list(), dtype=object)
    groups = labels.map(settings.group_of, na_action="ignore")
    for group in settings.compared.values():
        if not (groups == group).any():
            raise InputError(
                f"{table.origin}: no sample is in the group '{group}' (column '{settings.group or group_column}'); "
                f"{suggest(group, sorted(labels.dropna().unique()))}"
            )
    samples = pd.DataFrame({"id": ids, "group": groups, "patient": _patients(settings, table, ids)}).dropna(
        subset="group"
    )
    if samples["id"].isna().any():
        raise InputError(f"{table.origin}: a row has a group but no '{id_column}'; fill it in or remove the row.")
    covariates = {name: _encode(table, name, samples, is_batch=False) for name in settings.covariates}
    if settings.batch:
        covariates[settings.batch] = _encode(table, settings.batch, samples, is_batch=True)
    others = (
        {}
        if labels.equals(ids)
        else _text(table, group_column)[groups.isna()].fillna("(none)").value_counts().to_dict()
    )
    return SampleSheet(table, samples, covariates, {str(label): count for label, count in others.items()}, in_files)


def _attributes(settings: Samples) -> list[str]:
    return [name for name in (settings.pair, settings.batch, *settings.covariates) if name]


def _patients(settings: Samples, table: Table, ids: "pd.Series[str]") -> "pd.Series[str]":
    """A sample with no patient is its own."""
    patients = _text(table, settings.pair) if settings.pair else ids
    if pattern := settings.pair_pattern:
        patients = patients.map(
            lambda text: (found := pattern.search(text)) and found[min(1, pattern.groups)], na_action="ignore"
        )
        if patients.isna().all():
            raise InputError(f"samples.pair_pattern matches no sample, such as '{ids.iloc[0]}'; correct it.")
    if not (settings.pair or pattern):
        return ids
    named = (
        f"patient {fold(patient)}" if isinstance(patient, str) else f"sample {own}"
        for patient, own in zip(patients, ids, strict=True)
    )
    return pd.Series(list(named))


def _encode(table: Table, name: str, samples: pd.DataFrame, *, is_batch: bool) -> pd.DataFrame:
    """A covariate of numbers as one scaled column; any other, and a batch, as a column per level but the first."""
    text = _text(table, name)[samples.index]
    if len(lacking := samples["id"][text.isna()]):
        raise InputError(
            f"{table.origin}: '{name}' is missing for {some_of(lacking)}; fill it in, or remove those samples."
        )
    used = Table(table.origin, table.header, table.cells[samples.index.to_list()], table.separator)
    if is_batch or text_share(used.column(name).to_frame()).mean() >= 0.5:  # type: ignore[operator]
        return pd.get_dummies(text.map(fold), drop_first=True, dtype=float)
    values = used.numbers([used.position(name)])
    return pd.DataFrame((values - values.mean()) / (np.std(values) or 1), samples.index)


def _text(table: Table, column: str) -> "pd.Series[Any]":
    """A column with null for what is missing. "None" may well be a treatment."""
    return pd.Series(
        [None if cell is None or cell.lower() in _ABSENT else cell for cell in table.column(column)], dtype=object
    )


def _from_grids(settings: Samples, grids: Mapping[tuple[str, int | str], Grid]) -> Table:
    """Groups from a row or column of each matrix, from one file per group, or from a CLS file."""
    header, origins = ["sample", "group", *_attributes(settings)], []
    rows: list[tuple[str | None, ...]] = []
    for (_, key), grid in grids.items():
        labels: list[str | None]
        if isinstance(key, str) or settings.file is not None:
            layout = locate_numbers(grid)
            labels = (
                [key] * len(layout.columns) if isinstance(key, str) else _read_cls(settings.file, len(layout.columns))
            )
        elif found := locate_groups(grid, settings.group_of, settings.group):
            layout, labels = found[0], found[0].row(found[1])
        else:
            continue
        attributes = layout.attributes()
        for name in header[2:]:
            if fold(name) not in attributes:
                raise InputError(
                    f"{grid.origin}: no row or column is labelled '{name}'; "
                    f"{suggest(name, list(attributes)[::-1][:40])}"
                )
        rows += zip(layout.columns, labels, *(layout.row(attributes[fold(name)]) for name in header[2:]), strict=True)
        origins.append(grid.origin)
    if not rows:
        where = f"labelled '{settings.group}' " if settings.group else ""
        raise InputError(
            f"{next(iter(grids.values())).origin}: no row or column {where}holds the groups "
            f"{some_of(settings.compared.values())}; correct samples.contrasts, or give a sample table as samples.file."
        )
    cells = pl.DataFrame(rows, {str(position): pl.String for position in range(len(header))}, orient="row")
    return Table(", ".join(origins), header, cells)


def _read_cls(path: Path | None, samples: int) -> list[str | None]:
    """GSEA's class file: sizes, then the classes' names, then each sample's class in the matrix's order."""
    assert path is not None
    lines = [line.replace("#", " ").split() for line in read_text(path).splitlines() if line.strip()]
    if len(lines) != 3 or len(lines[2]) != samples or len(set(lines[2])) != len(lines[1]):
        raise InputError(
            f"{path}: it does not give a class to each of the matrix's {samples} samples; check that they belong "
            "together."
        )
    names, labels = lines[1], lines[2]
    numbered = sorted(set(labels)) == list(map(str, range(len(names))))
    order = names if set(labels) == set(names) else sorted(set(labels)) if numbered else list(dict.fromkeys(labels))
    return [names[order.index(label)] for label in labels]
