"""The sample table: who is in which group, and which samples share a patient."""

from dataclasses import dataclass

import pandas as pd

from moda_loaders.errors import InputError, some_of, suggest
from moda_loaders.omics.sources import open_table
from moda_loaders.omics.study_file import Samples
from moda_loaders.table import MISSING, Table, fold


@dataclass(frozen=True)
class SampleSheet:
    """The samples that take part in a contrast: `id`, `group` and `patient`, indexed by row of the `table`."""

    table: Table
    samples: pd.DataFrame
    contrasts: list[tuple[str, str]]

    def names(self, column: str | None) -> "pd.Series[str]":
        """What a matrix calls each sample that it may have."""
        names = _text(self.table, column)[self.samples.index].dropna() if column else self.samples["id"]
        if (repeated := names[names.map(fold).duplicated()]).size:
            raise InputError(
                f"{self.table.origin}: {some_of(repeated.unique())} appears in more than one row with different "
                "details; keep one row for each sample."
            )
        return names


def read_samples(settings: Samples) -> SampleSheet:
    """Read the sample table. Groups and patients match in any letter case."""
    table = open_table(
        settings.file, "samples", [name for name in (settings.id, settings.group, settings.pair) if name]
    )
    ids, groups = _text(table, settings.id), table.column(settings.group).to_pandas()
    spelled = {fold(group): group for group in groups.dropna()}
    for case, reference in settings.contrasts:
        for group in (case, reference):
            if fold(group) not in spelled:
                raise InputError(
                    f"{table.origin}: no sample is in the group '{group}' (column '{settings.group}'); "
                    f"{suggest(group, sorted(spelled.values()))}"
                )
    named = {fold(group): group for contrast in settings.contrasts for group in contrast}
    contrasts = [(named[fold(case)], named[fold(reference)]) for case, reference in settings.contrasts]
    if len({frozenset(contrast) for contrast in contrasts if contrast[0] != contrast[1]}) < len(contrasts):
        raise InputError(
            "samples.contrasts: a group is compared with itself, or two groups twice; list each pair once."
        )

    # A sample with no patient is its own.
    patients = "sample " + ids
    if settings.pair:
        patients = ("patient " + _text(table, settings.pair).map(fold, na_action="ignore")).fillna(patients)
    samples = pd.DataFrame({"id": ids, "group": groups.map(fold, na_action="ignore").map(named), "patient": patients})
    distinct = table.cells.is_duplicated().not_() | table.cells.to_struct().is_first_distinct()
    samples = samples[distinct.to_numpy()].dropna(subset="group")
    if samples["id"].isna().any():
        raise InputError(f"{table.origin}: a row has a group but no '{settings.id}'; fill it in or remove the row.")
    sheet = SampleSheet(table, samples, contrasts)
    sheet.names(None)
    return sheet


def _text(table: Table, column: str) -> "pd.Series[str]":
    values: pd.Series[str] = table.column(column).to_pandas().astype("str")
    return values.mask(values.str.lower().isin(MISSING))
