"""A run on another cohort: its hubs as a panel for the groups, and its findings against survival or a trait."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from moda_graph.pipeline.mapping import map_mixed, require_mapped
from moda_graph.pipeline.study import Study
from moda_graph.pipeline.validation.associations import associate, findings_of, molecule_directions
from moda_graph.pipeline.validation.cohort import Classes, Cohort
from moda_graph.pipeline.validation.directions import directions, for_panels
from moda_graph.pipeline.validation.matching import match_groups, require_independent
from moda_graph.pipeline.validation.result import (
    FROZEN,
    HIDDEN,
    HUBS,
    LEAST_DETECTABLE,
    MEASURED,
    RANDOM,
    RANDOM_PANELS,
    SEEDS,
    WITHIN,
    Trial,
    Validation,
    conclude,
)
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.errors import InputError
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.omics.matrix import read_omics
from moda_loaders.omics.precomputed import read_seeds
from moda_models.arrays import Floats
from moda_models.errors import AnalysisError
from moda_models.panels.baselines import baseline_panels
from moda_models.panels.classifier import classify, cross_validate

Panels = dict[str, list[str]]
_UNCHECKED = "The run has no samples, so nothing can show whether the two studies share any."


@dataclass(frozen=True)
class Request:
    """What to validate besides the hubs, and how the cohorts' groups correspond."""

    seeds: bool  # the seeds lead, in place of the hubs
    panels: Mapping[str, Path | str | Sequence[str]]
    covariates: Sequence[str]
    match: Sequence[tuple[str, str]]


def validate_on(
    run: RunFiles, discovery: Study | None, study: Study, request: Request, resolver: Resolver
) -> Validation:
    """Without the `discovery`'s samples there is no frozen classifier, and only the run's own ranking as a baseline."""
    other, ours = Cohort.read(study, resolver), Cohort.read(discovery, resolver) if discovery else None
    if ours:
        require_independent(ours, other)
    scores = for_panels(run)
    lead = scores[scores["seed" if request.seeds else "hub"]]
    findings = findings_of(run, lead, "Seeds" if request.seeds else "Hubs", other) if other.sheet.associations else []
    if other.contrasts:
        with_groups = ours if ours and ours.contrasts else None
        validation = _as_classifier(run, scores, lead, with_groups, other, study, request, resolver)
    elif request.panels or request.covariates or request.match:
        raise InputError(
            f"Panels, covariates and matches apply to groups, and '{other.name}' has no contrasts. To adjust its "
            "outcome, list covariates in its study file."
        )
    elif not findings:
        raise _too_few(run, other, scores, request.seeds, _detectable(lead, other))
    else:
        validation = conclude(other.name, [], molecule_directions(run, lead, other), [] if ours else [_UNCHECKED])
    if not findings:
        return validation
    found = associate(findings, other, run.record.random_seed)
    return replace(validation, findings=found.findings, survival=found.curves, notes=validation.notes + found.notes)


def _detectable(molecules: pd.DataFrame, other: Cohort) -> int:
    return int(molecules["id"].isin(other.values.columns).sum())


def _as_classifier(
    run: RunFiles,
    scores: pd.DataFrame,
    lead: pd.DataFrame,
    ours: Cohort | None,
    other: Cohort,
    study: Study,
    request: Request,
    resolver: Resolver,
) -> Validation:
    whole = _panels(scores, request, resolver)
    panels = {name: found for name, ids in whole.items() if (found := [each for each in ids if each in other.values])}
    detectable = _detectable(lead, other)
    if detectable < LEAST_DETECTABLE:
        raise _too_few(run, other, scores, request.seeds, detectable)
    notes = [f"{detectable} of {len(lead)} {'seeds' if request.seeds else 'hubs'} are detectable in '{other.name}'."]
    for name in (each for each in whole if each.startswith("file: ")):
        notes.append(f"{len(panels.get(name, ()))} of the {len(whole[name])} entries of '{name}' are detectable.")

    matched = match_groups(ours.own_classes, other.own_classes, request.match) if ours else None
    trials, seed = [], run.record.random_seed
    if ours and matched:
        trials += _frozen(ours, other, matched, panels, seed, notes)
    elif ours:
        notes.append(
            f"The groups of '{other.name}' ({', '.join(other.own_classes)}) are not matched with the run's "
            f"({', '.join(ours.own_classes)}), so there is no frozen classifier; match them with --match THEIRS=OURS."
        )
    else:
        notes.append(
            "The run has no groups of samples, so no classifier is frozen, and its own ranking is the baseline."
        )
        notes += [] if run.record.contrasts else [_UNCHECKED]
    trials.append(_within(run, ours, other, panels, _covariates(study, request.covariates), seed))
    return conclude(other.name, trials, directions(run, lead, ours, other, matched, notes), notes)


def _panels(scores: pd.DataFrame, request: Request, resolver: Resolver) -> Panels:
    """The leading panel first."""
    hubs, seeds = scores[scores["hub"]], {SEEDS: list(scores.loc[scores["seed"], "id"])}
    own = {HUBS: hubs["id"], MEASURED: hubs["id"][hubs["measured"]], HIDDEN: hubs["id"][~hubs["measured"]]}
    panels = (seeds if request.seeds else {}) | {name: list(ids) for name, ids in own.items()} | seeds
    for name, given in request.panels.items():
        mapping = map_mixed(resolver, read_seeds(Path(given)) if isinstance(given, Path | str) else list(given))
        require_mapped(mapping, str(given) if isinstance(given, Path | str) else f"The panel '{name}'", "molecules")
        panels[f"file: {name}"] = list(mapping["id"].fillna(mapping["feature"]).unique())
    return panels


def _too_few(run: RunFiles, other: Cohort, scores: pd.DataFrame, seeds_lead: bool, detectable: int) -> AnalysisError:
    seeds = _detectable(scores[scores["seed"]], other)
    remedy = (
        f"validate its {seeds} detectable seeds with --seeds"
        if seeds >= LEAST_DETECTABLE
        else "use a cohort that measures more of them"
    )
    what = f"{scores['seed'].sum()} seeds" if seeds_lead else f"{scores['hub'].sum()} hubs"
    return AnalysisError(
        f"The run '{run.name}' has {what}, and {detectable} are detectable in '{other.name}'. A panel needs "
        f"{LEAST_DETECTABLE}; {remedy}."
    )


def _frozen(
    ours: Cohort, other: Cohort, matched: tuple[Classes, Classes], panels: Panels, seed: int, notes: list[str]
) -> list[Trial]:
    """The discovery has no values of a hidden hub to fit a classifier on, so panels of them are left out."""
    known, unknown = ours.patients(matched[0]), other.patients(matched[1])
    fitted = {name: [each for each in ids if each in ours.values] for name, ids in panels.items()}
    if HIDDEN in panels:
        notes.append(
            "Hidden hubs have no discovery values to fit on, so the frozen classifier is of measured ones only."
        )
    fitted = {name: ids for name, ids in fitted.items() if ids and not (HIDDEN in panels and name in (HUBS, HIDDEN))}
    if not fitted:
        return []
    common = ours.values.columns.intersection(other.values.columns)
    fitted |= _baselines(ours, matched[0], common, len(next(iter(fitted.values()))), seed)
    trial = Trial(FROZEN, list(matched[1]), unknown.classes, known.classes)
    _judge(
        trial,
        fitted,
        common,
        seed,
        lambda ids: classify(known.values[ids].to_numpy(), known.classes, unknown.values[ids].to_numpy()),
    )
    return [trial]


def _within(
    run: RunFiles, ours: Cohort | None, other: Cohort, panels: Panels, covariates: dict[str, pd.DataFrame], seed: int
) -> Trial:
    size, classes = len(next(iter(panels.values()))), other.own_classes
    if ours:
        panels = panels | _baselines(
            ours, ours.own_classes, ours.values.columns.intersection(other.values.columns), size, seed
        )
    else:
        ranked = (
            run.table("measured")
            .dropna(subset="importance")
            .sort_values("importance", ascending=False, kind="stable")["id"]
        )
        panels = panels | {"top differential": list(ranked[ranked.isin(other.values.columns)].head(size))}
    panels = {name: ids for name, ids in panels.items() if ids}
    clinical = {f"covariate: {name}": columns.add_prefix(f"{name} ") for name, columns in covariates.items()}
    patients = other.patients(classes, other.values.join(list(clinical.values())))
    panels |= {name: list(table.columns) for name, table in clinical.items()}
    trial, numbers = Trial(WITHIN, list(classes), patients.classes, patients.classes), pd.factorize(patients.names)[0]
    _judge(
        trial,
        panels,
        other.values.columns,
        seed,
        lambda ids: cross_validate(patients.values[ids].to_numpy(), patients.classes, numbers, seed),
    )
    return trial


def _baselines(ours: Cohort, classes: Classes, common: pd.Index[str], size: int, seed: int) -> Panels:
    """Picked on the discovery cohort alone, among the molecules that the other one can detect."""
    known = ours.patients(classes)
    picks = baseline_panels(known.values[common].to_numpy(), known.classes, size, seed) if len(common) else {}
    return {name: list(common[columns]) for name, columns in picks.items()}


def _judge(
    trial: Trial, panels: Panels, pool: pd.Index[str], seed: int, predict: Callable[[list[str]], Floats]
) -> None:
    size, rng = len(next(iter(panels.values()))), np.random.default_rng(seed)
    trial.sizes = {name: len(ids) for name, ids in panels.items()} | {RANDOM: size}
    trial.chances = {name: predict(ids) for name, ids in panels.items()}
    trial.random = [predict(list(rng.choice(pool, size, replace=False))) for _ in range(RANDOM_PANELS)]


def _covariates(study: Study, names: Sequence[str]) -> dict[str, pd.DataFrame]:
    if not (names and study.samples):
        return {}
    samples = study.samples.model_copy(update={"covariates": tuple(names), "batch": None})
    return read_omics(samples, study.omics)[0].covariates
