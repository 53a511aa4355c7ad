"""The sample table: who is in which group, which samples share a patient, and what else differs between them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from moda_loaders.errors import InputError, some_of, suggest
from moda_loaders.grid import MISSING, Grid, fold
from moda_loaders.omics.associations import Association, read_associations
from moda_loaders.omics.covariates import read_covariate
from moda_loaders.omics.inputs import open_table
from moda_loaders.omics.layout import Layout, locate_groups, locate_numbers
from moda_loaders.omics.patient_table import with_patient_columns
from moda_loaders.omics.patients import means_unknown, require_real_patients
from moda_loaders.omics.study_file import Samples
from moda_loaders.table import Table
from moda_loaders.text import read_text

_ABSENT = set(MISSING) - {"none", "nd", "filtered"}
_ONE_GROUP = "all"
_ID_HEADINGS = ("sample", "sample_id", "sampleid", "sample_name", "id")


@dataclass(frozen=True)
class SampleSheet:
    """The samples that take part in a contrast, indexed by row of the `table`."""

    table: Table
    samples: pd.DataFrame  # id, group and patient
    covariates: dict[str, pd.DataFrame]  # each as numeric columns
    other_groups: dict[str, int]  # how many samples have each label that no contrast names
    attributes_in_files: frozenset[str]  # the labels of rows in the omics' files that are no features
    id_heading: str = "sample"
    factors: tuple[str, ...] = ()  # the covariates that are no slopes
    coded: tuple[str, ...] = ()  # the factors whose numbers were judged to be codes
    excluded: tuple[str, ...] = ()  # the samples that the study file leaves out
    without_patient: tuple[str, ...] = ()  # in a paired study, the samples whose patient is unknown
    associations: tuple[Association, ...] = ()

    @property
    def covariate_kinds(self) -> dict[str, str]:
        return {name: "factor" if name in self.factors else "slope" for name in self.covariates}

    def names(self, column: str | None) -> pd.Series[str]:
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
    table, id_column, group_column, in_files = _open(settings, grids)
    ids = _text(table, id_column)
    if settings.compared or settings.group or table.find(group_column) is not None:
        labels = pd.Series(table.column(group_column).to_list(), dtype=object)
    else:
        labels = pd.Series(None, ids.index, dtype=object)
    if settings.compared:
        groups = labels.map(settings.group_of, na_action="ignore")
    else:
        groups = labels.fillna(_ONE_GROUP).where(ids.notna())
    for group in settings.compared.values():
        if not (groups == group).any():
            raise InputError(
                f"{table.origin}: no sample is in the group '{group}' (column '{settings.group or group_column}'); "
                f"{suggest(group, sorted(labels.dropna().unique()))}"
            )
    _listed("keep", [name for name in settings.keep or () if name != "*"], ids, table.origin)
    is_excluded = _listed("exclude", settings.exclude or (), ids, table.origin) & groups.notna()
    samples = pd.DataFrame({"id": ids, "group": groups, "patient": ids})[groups.notna() & ~is_excluded]
    if samples["id"].isna().any():
        raise InputError(f"{table.origin}: a row has a group but no '{id_column}'; fill it in or remove the row.")
    patients = _patients(settings, table, samples["id"])
    if settings.pair or settings.pair_pattern:
        # A sample with no patient is its own.
        samples["patient"] = [
            f"patient {fold(patient)}" if isinstance(patient, str) else f"sample {own}"
            for patient, own in zip(patients, samples["id"], strict=True)
        ]
    associations = read_associations(table, samples, settings)
    is_compared = samples["group"].map(fold).isin({fold(group) for pair in settings.contrasts for group in pair})
    samples = samples[is_compared | samples.index.isin([row for each in associations for row in each.amounts.index])]
    covariates = {
        name: read_covariate(table, name, _text(table, name)[samples.index], samples, settings)
        for name in filter(None, (*settings.covariates, settings.batch))
    }
    others = (
        {}
        if labels.equals(ids) or not settings.compared
        else _text(table, group_column)[groups.isna()].fillna("(none)").value_counts().to_dict()
    )
    return SampleSheet(
        table,
        samples,
        {name: covariate.columns for name, covariate in covariates.items()},
        {str(label): count for label, count in others.items()},
        in_files,
        id_heading=id_column,
        factors=tuple(name for name, covariate in covariates.items() if covariate.is_factor),
        coded=tuple(name for name, covariate in covariates.items() if covariate.is_coded),
        excluded=tuple(ids[is_excluded].unique()),
        without_patient=tuple(samples["id"][patients.isna()].unique()),
        associations=tuple(associations),
    )


def _open(settings: Samples, grids: Mapping[tuple[str, int | str], Grid]) -> tuple[Table, str, str, frozenset[str]]:
    """The table, its columns of samples and of groups, and the rows of the omics' files that it was made of."""
    group_column, attributes, patients = settings.group or "group", _attributes(settings), None
    if settings.patient_table is not None:
        patients = open_table(settings.patient_table, "patients", [group_column, *attributes], settings.patient_sheet)
    in_files: frozenset[str] = frozenset()
    if settings.has_table:
        wanted = [settings.id or "sample", group_column, *attributes]
        table = open_table(settings.file, "samples", wanted, settings.sheet)
        id_column = settings.id or next(
            (name for name in _ID_HEADINGS if table.find(name) is not None), table.header[0]
        )
    else:
        own = [name for name in attributes if name == settings.pair or not patients or patients.find(name) is None]
        in_files = frozenset(map(fold, [group_column, *own]))
        table, id_column, group_column = _from_grids(settings, grids, own), "sample", "group"
    if patients:
        names = _matched(settings, _text(table, settings.pair or id_column).dropna()).reindex(range(table.cells.height))
        wanted = [group_column, *attributes]
        table = with_patient_columns(table, names.replace({np.nan: None}).to_list(), patients, wanted)
    return table, id_column, group_column, in_files


def _attributes(settings: Samples) -> list[str]:
    names = (settings.pair, settings.batch, *settings.covariates, *settings.outcome_columns)
    return list(dict.fromkeys(filter(None, names)))


def _listed(setting: str, names: Collection[str], ids: pd.Series[str], origin: str) -> pd.Series[bool]:
    """The rows that a setting names. A misspelt name must not be passed over."""
    folded = ids.map(fold, na_action="ignore")
    for name in names:
        if not (folded == fold(name)).any():
            raise InputError(f"samples.{setting}: {origin} has no sample '{name}'; {suggest(name, ids.dropna())}")
    return folded.isin(set(map(fold, names)))


def _patients(settings: Samples, table: Table, ids: pd.Series[str]) -> pd.Series[Any]:
    """The patient of each of the samples that take part, or null where that is not known."""
    patients = ids
    if settings.pair:
        patients = _text(table, settings.pair)[ids.index].dropna()
        if settings.no_patient is None:
            patients = patients[~patients.map(means_unknown).astype(bool)]
            require_real_patients(patients[~ids.duplicated()].to_list(), table.origin, settings.pair)
        else:
            patients = patients[~patients.map(fold).isin(set(map(fold, settings.no_patient)))]
    return _matched(settings, patients).reindex(ids.index)


def _matched(settings: Samples, names: pd.Series[str]) -> pd.Series[Any]:
    """The part of each name that is the patient's."""
    if not (pattern := settings.pair_pattern) or names.empty:
        return names
    patients = names.map(lambda text: (found := pattern.search(text)) and found[min(1, pattern.groups)])
    if patients.isna().all():
        raise InputError(f"samples.pair_pattern matches no sample, such as '{names.iloc[0]}'; correct it.")
    return patients


def _text(table: Table, column: str) -> pd.Series[Any]:
    """A column with null for what is missing. "None" may well be a treatment."""
    return pd.Series(
        [None if cell is None or cell.lower() in _ABSENT else cell for cell in table.column(column)], dtype=object
    )


def _from_grids(settings: Samples, grids: Mapping[tuple[str, int | str], Grid], wanted: list[str]) -> Table:
    """Groups from a row or column of each matrix, from one file per group, or from a CLS file."""
    header, origins = ["sample", "group", *wanted], []
    outcome = next((name for name in settings.outcome_columns if name in wanted), None)
    rows: list[tuple[str | None, ...]] = []
    for (_, key), grid in grids.items():
        labels: list[str | None]
        if isinstance(key, str) or settings.file is not None:
            layout = locate_numbers(grid)
            labels = (
                [key] * len(layout.columns) if isinstance(key, str) else _read_cls(settings.file, len(layout.columns))
            )
        elif settings.compared and (found := locate_groups(grid, settings.group_of, settings.group)):
            layout, labels = found[0], found[0].row(found[1])
        elif not settings.compared and (located := _locate_outcome(grid, outcome)):
            layout, row = located, located.attributes().get(fold(settings.group or "group"))
            labels = [None] * len(layout.columns) if row is None else layout.row(row)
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
    if not rows and not settings.compared:
        raise InputError(
            f"{next(iter(grids.values())).origin}: no row or column of numbers is labelled '{outcome}'; correct the "
            "name, or give a sample table as samples.file."
        )
    if not rows:
        where = f"labelled '{settings.group}' " if settings.group else ""
        raise InputError(
            f"{next(iter(grids.values())).origin}: no row or column {where}holds the groups "
            f"{some_of(settings.compared.values())}; correct samples.contrasts, or give a sample table as samples.file."
        )
    cells = pl.DataFrame(rows, {str(position): pl.String for position in range(len(header))}, orient="row")
    return Table(", ".join(origins), header, cells)


def _locate_outcome(grid: Grid, label: str | None) -> Layout | None:
    """The samples are where the line with this label has numbers."""
    if label is None:
        return locate_numbers(grid)
    found = locate_groups(grid, lambda cell: _ONE_GROUP if re.fullmatch(r"-?[\d.,]+", cell) else None, label)
    return found[0] if found else None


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
