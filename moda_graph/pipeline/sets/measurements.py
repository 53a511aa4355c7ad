"""A run's effects and samples, as the tests of sets take them."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from moda_graph.pipeline.flux.omic import FLUX
from moda_graph.pipeline.sets.knowledge import family_of_sets
from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.workspace.per_sample import unpack_samples
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.omics.study_file import FAMILY_OF_OMIC
from moda_loaders.schema import family_of_id
from moda_models.arrays import Flags, Floats, Integers
from moda_models.importance.comparison import Comparison
from moda_models.importance.effects import strongest
from moda_models.sets.evidence import Evidence, Rotations, Samples
from moda_models.sets.verdicts import Contrasts, tests_in

_LARGEST_P_TO_LEAD = 0.05
LEAST_IMPORTANCE_TO_LEAD = 0.75


@dataclass(frozen=True)
class Measurements:
    """Columns are the graph's nodes, and then any features that are no molecule but have a class."""

    ids: pd.Index[str]  # per column
    labels: NDArray[np.object_]  # per column
    effects: pd.DataFrame  # the tested ones, with their `column` and `family`; and a list's background
    contrasts: Contrasts
    rotations: Rotations
    lacks_yardstick: bool = False  # a list's background is only assumed

    @cached_property
    def families(self) -> NDArray[np.object_]:
        """Per column; empty without values."""
        families = np.full(len(self.ids), "", object)
        families[self.effects["column"]] = self.effects["family"]
        return families

    @cached_property
    def has_values(self) -> Flags:
        return np.asarray(self.families != "")

    @cached_property
    def is_background(self) -> Flags:
        """Whether a column is only what a list is set against. It takes part in tests, and is never reported."""
        listed = self.effects.loc[~self.effects["is_background"], "column"]
        return self.has_values & (np.bincount(listed, minlength=len(self.ids)) == 0)

    @cached_property
    def is_predicted(self) -> Flags:
        """Whether a column's only values are predicted flux."""
        flux = self.effects.loc[self.effects["omic"] == FLUX, "column"]
        return np.asarray(np.bincount(flux, minlength=len(self.ids)) > 0)

    def tests(self, sets: csr_array) -> pd.DataFrame:
        """Each set's tests in each contrast, with its `family` and the number of members that `moved` its way.

        A member with a negative weight moves a set's way by going the other.
        """
        signs = sets.sign()
        tests = tests_in(self.contrasts, sets, family_of_sets(abs(signs), self.families), self.rotations)
        ways = [each.may_lead * np.sign(each.size) for each in self._changes.values()]
        either, net = (
            np.concatenate([abs(signs) @ abs(each) for each in ways]),
            np.concatenate([signs @ each for each in ways]),
        )
        return tests.assign(
            moved=(either + np.where(tests["sign"] < 0, -net, net)) / 2, lacks_yardstick=self.lacks_yardstick
        )

    def relative(self) -> Measurements:
        """With a first test of how a set changed beyond the average molecule of each sample."""

        def relative(omic: Evidence) -> Evidence:
            return replace(omic, samples=omic.samples and omic.samples._replace(model=omic.samples.model.relative()))

        return replace(self, contrasts={name: list(map(relative, omics)) for name, omics in self.contrasts.items()})

    def changes(self, contrast: str | None) -> Changes:
        return self._changes[contrast]

    @cached_property
    def _changes(self) -> dict[str | None, Changes]:
        own = self.effects[~self.effects["is_background"]]
        return {name: _changes(own, name, len(self.ids)) for name in self.contrasts}


@dataclass(frozen=True)
class Changes:
    """Per column, its strongest effect in one contrast."""

    # Signed. It is -log(1 - p) of the percentile p by evidence and size of change, which tells the best apart.
    size: Floats
    may_lead: Flags
    is_significant: Flags  # by its FDR
    is_differential: Flags


def measurements_of(run: RunFiles, snapshot: Snapshot, unmapped: pd.DataFrame | None = None) -> Measurements:
    """`unmapped` are further effects, of features that are no molecule, with their `name` and `family`."""
    effects = _tested_effects(run)
    ids, labels = snapshot.ids, snapshot.labels
    if unmapped is not None and len(unmapped):
        features = unmapped.drop_duplicates("id")
        ids, labels = ids.append(pd.Index(features["id"])), np.concatenate([labels, features["name"]])
        effects = pd.concat([effects, unmapped.dropna(subset="signed_rank")], ignore_index=True)
    effects = _with_background(effects, run.optional_table("background"))
    effects["column"] = ids.get_indexer(pd.Index(effects["id"]))

    stored = run.arrays("samples") if run.record.contrasts else {}
    positions = {(design.contrast, design.omic): position for position, design in enumerate(run.record.contrasts)}
    contrasts: dict[str | None, list[Evidence]] = defaultdict(list)
    for (contrast, omic), own in effects.groupby(["contrast", "omic"], dropna=False):
        name, columns = None if pd.isna(contrast) else str(contrast), own["column"].to_numpy()
        measurements = np.asarray(own.groupby(["feature", "signed_rank"], dropna=False).ngroup(), np.int64)
        statistics = np.empty(measurements.max() + 1)
        statistics[measurements] = own["signed_rank"]
        votes = _votes(columns, measurements, len(ids), shared_by=measurements)
        samples = None
        if stored:
            arrays, measured = unpack_samples(positions[str(name), str(omic)], stored)
            samples = _samples(arrays, ids.get_indexer(pd.Index(measured)), columns, len(ids))
        is_list = bool(own["is_background"].any())
        contrasts[name].append(Evidence(own["family"].iloc[0], votes, statistics, name is not None, samples, is_list))
    rotations = Rotations(run.record.settings.communities.permutations, run.record.random_seed)
    lacks_yardstick = any(each.background == "assumed" for each in run.record.lists.values())
    return Measurements(ids, labels, effects, dict(contrasts), rotations, lacks_yardstick)


def _with_background(effects: pd.DataFrame, background: pd.DataFrame) -> pd.DataFrame:
    effects = effects.assign(is_background=False)
    if background.empty:
        return effects
    contrast, families = effects["contrast"].iloc[0], background["omic"].map(FAMILY_OF_OMIC)
    rows = background.assign(family=families, feature=background["id"], signed_rank=0.0, contrast=contrast)
    if contrast is None:
        rows = rows.assign(omic=families)[~rows["id"].isin(effects["id"])].drop_duplicates("id")
    return pd.concat([effects, rows.assign(is_background=True)], ignore_index=True)


def _tested_effects(run: RunFiles) -> pd.DataFrame:
    """Ready measures have no effects, so their importance stands in, with each family of molecules as an omic."""
    effects = run.table("effects").dropna(subset="signed_rank")
    if effects.empty:
        measured = run.table("measured").dropna(subset="importance")
        effects = measured[["id"]].assign(
            omic=measured["id"].map(family_of_id), feature=measured["id"], signed_rank=measured["importance"]
        )
        return effects.assign(contrast=None, family=effects["omic"])
    # Predicted flux yields to a measurement.
    is_flux = effects["omic"] == FLUX
    effects = effects[~(is_flux & effects["id"].isin(effects.loc[~is_flux, "id"]))]
    families = effects.groupby("omic")["id"].first().map(family_of_id)
    return effects.assign(family=effects["omic"].map(families)).reset_index(drop=True)


def _samples(arrays: dict[str, NDArray[np.generic]], columns: Integers, tested: Integers, size: int) -> Samples:
    features = np.flatnonzero(np.isin(columns, tested))
    model = Comparison.from_arrays(arrays | {"values": arrays["values"][:, features]})
    votes = _votes(columns[features], np.arange(len(features)), size, shared_by=columns[features])
    return Samples(model, arrays["units"].astype(np.int64), votes)


def _votes(columns: Integers, measurements: Integers, size: int, *, shared_by: Integers) -> csr_array:
    shares = 1 / np.bincount(shared_by)[shared_by]
    return csr_array((shares, (columns, measurements)), shape=(size, measurements.max() + 1))


def _changes(effects: pd.DataFrame, contrast: str | None, width: int) -> Changes:
    changes = Changes(np.zeros(width), *np.zeros((3, width), bool))
    if contrast is None:
        columns, importance = effects["column"], effects["signed_rank"]
        changes.size[columns] = -np.log1p(-importance)
        changes.may_lead[columns] = importance >= LEAST_IMPORTANCE_TO_LEAD
        return changes
    own = effects[effects["contrast"] == contrast]
    amounts = own["log2_fold_change"].fillna(own["effect_size"]).abs().groupby(own["omic"])
    percentile = (own["signed_rank"].abs() + (amounts.rank() - 0.5) / amounts.transform("size")) / 2
    percentile = percentile.fillna(own["signed_rank"].abs())
    best = strongest(own.assign(size=-np.log1p(-percentile) * np.where(own["direction"] == "down", -1, 1)))
    changes.size[best["column"]] = best["size"]
    changes.may_lead[best["column"]] = np.where(
        best["p_value"].isna(),
        best["signed_rank"].abs() >= LEAST_IMPORTANCE_TO_LEAD,
        best["p_value"] < _LARGEST_P_TO_LEAD,
    )
    changes.is_significant[best["column"]] = best["fdr"] < _LARGEST_P_TO_LEAD
    changes.is_differential[best["column"]] = best["differential"].eq(True)
    return changes
