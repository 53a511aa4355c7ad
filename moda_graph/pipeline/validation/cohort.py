"""A study's measurements per molecule, on a scale that any platform shares."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from moda_graph.pipeline.design import design_contrast
from moda_graph.pipeline.prepare import prepare
from moda_graph.pipeline.study import Study
from moda_loaders.errors import InputError
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.omics.matrix import Matrix
from moda_loaders.omics.samples import SampleSheet
from moda_models.arrays import Integers
from moda_models.ranks import false_discovery_rates

_LEAST_PRESENT = 0.5
_LEAST_PATIENTS = 3
Classes = dict[str, tuple[str, ...]]  # by name, the groups of each; of two, the last is the case


@dataclass(frozen=True)
class Patients:
    """A row per patient and class. A missing value counts as an average one."""

    values: pd.DataFrame
    classes: Integers
    names: pd.Index[str]


@dataclass(frozen=True)
class Cohort:
    """`values` are samples x molecule ids, as z-scores within the cohort, so neither units nor labels enter them."""

    name: str
    sheet: SampleSheet
    matrix: Matrix  # only its `samples` and `origin` apply
    values: pd.DataFrame
    contrasts: list[tuple[str, str]]

    @classmethod
    def read(cls, study: Study, resolver: Resolver) -> Self:
        """A molecule is detectable if it varies, and has a value in half of its omic's samples."""
        if not study.samples:
            raise InputError(f"The study '{study.name}' has no samples to validate on; it needs [samples] and [omics].")
        sheet, prepared = prepare(study, study.samples, resolver)
        parts = []
        for omic in prepared.values():
            mapped = omic.mapping.dropna(subset="id")
            values = pd.DataFrame(
                omic.values[:, mapped["position"]], omic.matrix.samples.index, mapped["id"].to_numpy()
            )
            parts.append(standardised(values.loc[:, (values.notna().mean() >= _LEAST_PRESENT) & (values.std() > 0)]))
        values = pd.concat(parts, axis=1).sort_index()
        values = standardised(values.T.groupby(level=0).mean().T)
        first = next(iter(prepared.values()))
        matrix = replace(first.matrix, samples=sheet.samples.loc[values.index])
        return cls(study.name, sheet, matrix, values, [each for each in first.designs if isinstance(each, tuple)])

    @property
    def samples(self) -> pd.DataFrame:
        return self.matrix.samples

    @property
    def own_classes(self) -> Classes:
        """A class per group, references first."""
        groups = [reference for _, reference in self.contrasts] + [case for case, _ in self.contrasts]
        return {group: (group,) for group in groups}

    def patients(self, classes: Classes, values: pd.DataFrame | None = None) -> Patients:
        """The samples of these classes. Those of one patient and class are averaged, so replicates do not count."""
        number = self.samples["group"].map({group: n for n, groups in enumerate(classes.values()) for group in groups})
        means = (self.values if values is None else values).groupby([self.samples["patient"], number]).mean()
        numbers = means.index.get_level_values(1).to_numpy(np.int64)
        for name, count in zip(classes, np.bincount(numbers, minlength=len(classes)), strict=True):
            if count < _LEAST_PATIENTS:
                raise InputError(
                    f"The study '{self.name}' has {count} patients in '{name}', and a classifier needs "
                    f"{_LEAST_PATIENTS}; merge that group with another, or remove its contrasts."
                )
        return Patients(means.fillna(0), numbers, means.index.get_level_values(0))

    def changes(self, cases: Collection[str], references: Collection[str]) -> pd.DataFrame:
        """Per molecule `t`, `p_value` and `fdr`, from the study's own design."""
        sides = dict.fromkeys(cases, "case") | dict.fromkeys(references, "reference")
        matrix = replace(self.matrix, samples=self.samples.assign(group=self.samples["group"].map(sides)))
        model = design_contrast(self.values.to_numpy(), matrix, self.sheet, ("case", "reference")).model
        # Moderation would be wrong here: z-scoring has tied each variance to its effect.
        found = model.statistics(np.ones(self.values.shape[1], bool), moderated=False, abundance=None)
        columns = {"t": found.t, "p_value": found.p_value, "fdr": false_discovery_rates(found.p_value)}
        return pd.DataFrame(columns, self.values.columns).dropna(subset="t")


def standardised(values: pd.DataFrame) -> pd.DataFrame:
    return (values - values.mean()) / values.std().clip(lower=1e-9)
