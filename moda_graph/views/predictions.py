"""Predictions in words: what is claimed of a hidden molecule, and how well such claims held."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from moda_graph.results.record import ATLAS, BORROWED, GRAPH, RunRecord, Skill, Verdict
from moda_models.skill.states import ABOVE_CHANCE, UNTESTABLE

# The figures are those of benchmarks/rna_to_metabolites.py.
RNA_CAVEAT = (
    "No metabolite was measured, so one that is named here is one whose enzymes changed. That does not show that it "
    "changed itself: in eight cancer cohorts, the two agreed with a mean Spearman correlation of only 0.16."
)
FLUX_CAVEAT = (
    "Predicted flux says that a metabolite's enzymes changed, not that it changed itself: in seven cancer cohorts, "
    "the two agreed with a mean Spearman correlation of only 0.19."
)
_PLURAL = {"protein": "protein-coding genes", "gene": "other genes", "metabolite": "metabolites", "mirna": "miRNAs"}
_QUALIFIER = {GRAPH: " by the graph alone", ATLAS: "", BORROWED: " with borrowed values"}


class KindVerdict(Verdict):
    kind: str
    basis: str
    borrowed: bool

    @property
    def subject(self) -> str:
        """Such as `metabolites by the graph alone`."""
        return kind_in_words(self.kind) + (_QUALIFIER[self.basis] if self.state != UNTESTABLE else "")


def kind_in_words(kind: str) -> str:
    return _PLURAL.get(kind, f"{kind}s")


def verdicts(record: RunRecord) -> list[KindVerdict]:
    """The self-check: a row per kind, and others for those that the atlas lacks or that borrowed runs measured."""
    holdout = record.holdout
    main = [(kind, ATLAS if kind in holdout.without_atlas else GRAPH, each) for kind, each in holdout.kinds.items()]
    others = [
        (kind, basis, each)
        for basis, kinds in ((GRAPH, holdout.without_atlas), (BORROWED, holdout.borrowing))
        for kind, each in kinds.items()
    ]
    return [
        KindVerdict(kind=kind, basis=basis, borrowed=basis == BORROWED, **dict(each))
        for kind, basis, each in (*main, *others)
    ]


def skill_table(record: RunRecord) -> pd.DataFrame:
    """Those verdicts as a table."""
    figures = [name for name in Skill.model_fields if name != "molecules"]
    columns = ["kind", "basis", "borrowed", "state", "molecules", *figures]
    return pd.DataFrame(map(dict, verdicts(record)), columns=columns).astype(dict.fromkeys(figures, float))


def skill_in_words(verdict: KindVerdict) -> str:
    """Of one that could be tested."""
    direction = "" if verdict.right_direction is None else f"right direction for {verdict.right_direction:.0%} of "
    return (
        f"{verdict.state}; {direction}{verdict.molecules:,} held out; Spearman {verdict.model:.2f} "
        f"({verdict.low:.2f} to {verdict.high:.2f}), where a random walk has {verdict.random_walk:.2f}"
    )


def self_check(record: RunRecord) -> list[str]:
    """A line for each kind's best own prediction, and for its borrowed one. `moda skill` has the rest."""
    shown = [each for each in verdicts(record) if each.basis != GRAPH or each.kind not in record.holdout.without_atlas]
    lines = [f"self-check, {each.subject}: {skill_in_words(each)}" for each in shown if each.state != UNTESTABLE]
    if untestable := ", ".join(each.subject for each in shown if each.state == UNTESTABLE):
        lines.append(f"self-check, {untestable}: untestable, too few measured")
    return lines


def probability_in_words(probability: float) -> str:
    """Never 100%, which no held-out check can show."""
    return f"{min(probability, 0.99):.0%}"


def prediction_in_words(row: Mapping[Any, Any]) -> str:
    """A row of hidden.tsv."""
    where = f", {row['contrast']}" if isinstance(row["contrast"], str) else ""
    if row["skill"] not in ABOVE_CHANCE:
        return f"Prediction{where}: those of its kind showed no skill in this run, so do not rely on it."
    hits = f"Of the held-out molecules predicted as high, {row['hit_rate']:.0%} proved to be in the top quarter"
    if pd.isna(row["t"]):
        return f"{hits}; by chance 25% would."
    return (
        f"Prediction{where}: {row['direction']}, with a probability of "
        f"{probability_in_words(row['direction_probability'])} "
        f"({row['change']:.2f} in {row['unit']}; 90% interval {row['low']:.2f} to {row['high']:.2f}). {hits}; by "
        "chance 25% would."
    )


def without_prediction(record: RunRecord, molecule: Mapping[str, Any]) -> str:
    """What stands in for a prediction, for a row of scores.tsv."""
    if molecule["predicted"]:
        return FLUX_CAVEAT
    if molecule["kind"] == "metabolite" and lacks_metabolites(record):
        return f"Its score could not be tested. {RNA_CAVEAT}"
    return (
        f"Predictions for the kind '{molecule['kind']}' could not be tested in this run. Its score says only that "
        "measured molecules near it changed, so do not rely on it."
    )


def lacks_metabolites(record: RunRecord) -> bool:
    """Whether the study measured genes or proteins, and no metabolite."""
    return "metabolite" not in record.mapping and bool({"mrna", "protein"} & record.mapping.keys())
