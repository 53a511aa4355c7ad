"""Whether a run's findings go with survival, or with a trait, in another cohort."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from moda_graph.pipeline.design import design_contrast
from moda_graph.pipeline.validation.cohort import Cohort, standardised
from moda_graph.pipeline.validation.directions import with_grades
from moda_graph.pipeline.validation.result import LEAST_DETECTABLE
from moda_graph.views.contrasts import in_contrast
from moda_graph.views.listings import graded
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.omics.associations import Association
from moda_models.arrays import Floats
from moda_models.importance.associations import Survival
from moda_models.importance.design import Design
from moda_models.importance.effects import direction_words
from moda_models.importance.outcome import Statistics
from moda_models.panels.survival_curves import kaplan_meier
from moda_models.ranks import false_discovery_rates

_MOST_COMMUNITIES = 50
_RANDOM_SETS = 100
_MOST_CURVES = 6
_MOMENTS = 101


class Finding(NamedTuple):
    name: str
    community: int | None
    contrast: str | None
    direction: str | None
    weights: pd.Series[float]  # by id


class Associated(NamedTuple):
    findings: pd.DataFrame  # validation_findings.tsv
    curves: pd.DataFrame  # validation_survival.tsv
    notes: list[str]


def findings_of(run: RunFiles, lead: pd.DataFrame, name: str, other: Cohort) -> list[Finding]:
    """The `lead` molecules of each contrast, each with its sign, and the best graded communities' measured members."""
    found = []
    for contrast, own in _with_signs(run, lead).groupby("contrast", dropna=False):
        if isinstance(contrast, str):
            found.append(Finding(f"{name}, {contrast}", None, contrast, "up", own["sign"]))
        else:
            found.append(Finding(name, None, None, None, own["sign"]))
    measured = run.table("scores").query("measured")["id"]
    communities = run.table("communities").reindex(columns=[*Finding._fields[:4], "grade", "members"])
    for row in graded(communities).head(_MOST_COMMUNITIES).to_dict("records"):
        weights = pd.Series(1.0, pd.Index(row["members"]).intersection(pd.Index(measured)))
        found.append(Finding(row["name"], row["community"], row["contrast"], row["direction"], weights))
    found = [each._replace(weights=each.weights[each.weights.index.isin(other.values.columns)]) for each in found]
    return [each for each in found if len(each.weights) >= LEAST_DETECTABLE]


def associate(findings: list[Finding], other: Cohort, random_seed: int) -> Associated:
    """Each finding's score against each of the cohort's outcomes, beside random sets of as many molecules."""
    tables, curves, notes = [], [], []
    rng, described = np.random.default_rng(random_seed), pd.DataFrame(findings).drop(columns="weights")
    described = described.rename(columns={"name": "finding"}).assign(size=[len(each.weights) for each in findings])
    for association in other.sheet.associations:
        design = _design(other, association, other.values.to_numpy())
        values = pd.DataFrame(_standardised(design.values), columns=other.values.columns).fillna(0)
        scores = np.column_stack([values[each.weights.index] @ each.weights for each in findings])
        own = Design(_standardised(scores), design.outcome)
        table = described.assign(outcome=association.name).join(_estimates(own))
        table["random_as_good"] = [
            np.mean(np.abs(_of_random_sets(design, values.to_numpy(), np.asarray(each.weights, float), rng)) >= abs(t))
            for each, t in zip(findings, table.pop("t"), strict=True)
        ]
        tables.append(_with_agreement(table, "direction", "direction_there").sort_values("p_value", kind="stable"))
        notes.append(_verdict(tables[-1], association, other))
        if isinstance(design.outcome, Survival):
            best = tables[-1]["finding"].drop_duplicates().head(_MOST_CURVES)
            for name, score in zip(best, scores[:, best.index].T, strict=True):
                curves += [each.assign(finding=name) for each in _halves(score, design.outcome)]
    return Associated(pd.concat(tables, ignore_index=True), pd.concat(curves) if curves else pd.DataFrame(), notes)


def molecule_directions(run: RunFiles, lead: pd.DataFrame, other: Cohort) -> pd.DataFrame:
    """Each molecule alone, against the cohort's first outcome."""
    association, ids = other.sheet.associations[0], other.values.columns.intersection(pd.Index(lead["id"]))
    there = _estimates(_design(other, association, other.values[ids].to_numpy())).set_axis(ids)
    here = _with_signs(run, lead)
    table = with_grades(run, lead).join(here, on="id").join(there, on="id").assign(outcome=association.name)
    table = table.assign(
        detectable=table["id"].isin(ids),
        change=direction_words(table["sign"].where(table["contrast"].notna())),
        change_there=table["direction_there"],
    )
    shown = ["id", "symbol", "name", "score", "measured", "grade", "detectable", "change", "change_there"]
    return _with_agreement(table, "change", "change_there")[[*shown, "same_direction", "p_value", "fdr"]]


def _with_signs(run: RunFiles, lead: pd.DataFrame) -> pd.DataFrame:
    """By id, the `contrast` and `sign`: a hub's own, or else of the strongest effect. Without one the sign is 1."""
    own, hubs = lead.set_index("id"), run.table("hubs").query("role != 'upstream'").set_index("id")
    signs = hubs["direction"].map({"up": 1.0, "down": -1.0}).reindex(own.index).fillna(np.sign(own["direction"]))
    contrasts = hubs["contrast"].reindex(own.index).combine_first(own["contrast"])
    return pd.DataFrame({"contrast": contrasts, "sign": signs.fillna(1)})


def _design(other: Cohort, association: Association, values: Floats) -> Design:
    return design_contrast(values, other.matrix, other.sheet, association)


def _standardised(values: Floats) -> Floats:
    return standardised(pd.DataFrame(values)).to_numpy(float)


def _statistics(design: Design) -> Statistics:
    return design.model.statistics(design.testable(), moderated=False, abundance=None)


def _estimates(design: Design) -> pd.DataFrame:
    """Per standardised column, with a 95% interval."""
    effect, t, p_value = _statistics(design)
    is_survival = isinstance(design.outcome, Survival)
    margin = np.abs(effect / t) * (ndtri(0.975) if is_survival else stdtrit(design.model.freedom, 0.975))
    bounds = np.array([effect, effect - margin, effect + margin])
    estimate, low, high = np.exp(bounds) if is_survival else bounds * design.outcome.step
    table = pd.DataFrame({"direction_there": direction_words(t), "estimate": estimate, "low": low, "high": high})
    return table.assign(t=t, p_value=p_value, fdr=false_discovery_rates(p_value))


def _of_random_sets(design: Design, values: Floats, weights: Floats, rng: np.random.Generator) -> Floats:
    """Much of a genome goes with survival, so a small p-value alone does not set a finding apart."""
    drawn = (rng.choice(values.shape[1], len(weights), replace=False) for _ in range(_RANDOM_SETS))
    return _statistics(Design(np.column_stack([values[:, each] @ weights for each in drawn]), design.outcome)).t


def _with_agreement(table: pd.DataFrame, here: str, there: str) -> pd.DataFrame:
    """Directions can be compared only for the same outcome."""
    is_compared = (table["contrast"].astype(str).str.lower() == table["outcome"].str.lower()) & table[there].notna()
    return table.assign(same_direction=(table[here] == table[there]).astype(object).where(is_compared, None))


def _halves(scores: Floats, survival: Survival) -> Iterator[pd.DataFrame]:
    """At even moments, so that no patient's own time is kept."""
    moments, is_high = np.linspace(0, survival.amounts.max(), _MOMENTS), scores > np.median(scores)
    for half, chosen in (("high", is_high), ("low", ~is_high)):
        share, at_risk = kaplan_meier(survival.amounts[chosen], survival.event[chosen], moments)
        yield pd.DataFrame({"half": half, "time": moments, "survival": share, "at_risk": at_risk})


def _verdict(table: pd.DataFrame, association: Association, other: Cohort) -> str:
    passing = table[table["fdr"] < 0.05]
    measure = "correlation" if association.events is None else "hazard ratio per standard deviation"
    adjusted = f", adjusted for {', '.join(other.sheet.covariates)}" if other.sheet.covariates else ""
    return (
        f"{len(passing)} of {len(table)} findings go up or down {in_contrast(association.name)} in '{other.name}' at a "
        f"false discovery rate of 0.05, and {(passing['random_as_good'] <= 0.05).sum()} of those also beat 95% of "
        f"random sets. The estimate is the {measure} of the members' mean{adjusted}."
    )
