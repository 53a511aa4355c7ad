"""What is said beside a table of predicted changes, or in its place."""

from collections.abc import Iterator

import pandas as pd

from moda_graph.results.record import ATLAS, RunRecord
from moda_graph.views.predictions import RNA_CAVEAT, KindVerdict, lacks_metabolites, verdicts
from moda_models.skill.states import AS_THE_WALK, NO_SKILL, SKILL_SHOWN, UNTESTABLE

INTERVAL = (
    "A prediction is of what a measurement would show, if the molecule is present in these samples at all. Nine in ten "
    "measured changes would lie in their intervals, and the probability is that of the direction being right."
)
_WITHOUT_SIGN = (
    "Precomputed measures have no sign, so only importance is predicted, for a molecule that is present at all. The "
    "hit rate is how often held-out molecules predicted as high proved to be in the top quarter; by chance it is 25%."
)
_FILTERED = (
    "The study's table was filtered, and says nothing of the molecules that did not change, so no change is "
    "predicted. Give the whole table of results, or the samples."
)
_LIST = "A list says nothing of the molecules that it leaves out, so no change is predicted."
_TOO_FEW = (
    "No change is predicted: too few molecules were measured to test predictions, or the graph has no others of their "
    "kind. `moda skill` shows how many were held out."
)
_NO_ATLAS = (
    "The graph has no atlas, and predictions are much better with one: `moda fetch` gets it. Then `moda build`, and "
    "run the study again."
)
_JUDGEMENT = {
    SKILL_SHOWN: "better than a random walk",
    AS_THE_WALK: "better than chance, but no better than a random walk",
    NO_SKILL: "no better than chance, so do not rely on them",
}


def of_listing(record: RunRecord, shown: pd.DataFrame, *, has_atlas: bool) -> Iterator[str]:
    """For these rows of hidden.tsv, which may be none. `has_atlas` is of today's graph."""
    if shown.empty:
        yield _LIST if record.lists else _FILTERED if record.filtered else _TOO_FEW
    else:
        yield from skill_of(record, shown)
        yield how_to_read(shown)
    if lacks_metabolites(record):
        yield f"Metabolites get no predicted change; `moda hubs --candidates` lists any leads. {RNA_CAVEAT}"
    if record.atlas_left_out:
        yield f"Left out of the atlas, for holding the study's own samples: {', '.join(record.atlas_left_out)}."
    if not (has_atlas or record.filtered or any(each.basis == ATLAS for each in record.regressions)):
        yield _NO_ATLAS


def skill_of(record: RunRecord, shown: pd.DataFrame) -> list[str]:
    """The self-check of each kind and basis among these rows."""
    present = set(zip(shown["kind"], shown["basis"], strict=True))
    return _in_sentences(record, [each for each in verdicts(record) if (each.kind, each.basis) in present])


def how_to_read(shown: pd.DataFrame) -> str:
    units = shown["unit"].dropna().unique()
    if not len(units):
        return _WITHOUT_SIGN
    return INTERVAL if len(units) > 1 else f"The unit of change: {units[0]}. {INTERVAL}"


def of_skill(record: RunRecord) -> Iterator[str]:
    """Every verdict of the self-check, and what its figures are."""
    every = verdicts(record)
    yield from (sentences := _in_sentences(record, every))
    if untestable := ", ".join(dict.fromkeys(each.subject for each in every if each.state == UNTESTABLE)):
        cause = "the study's table was filtered" if record.filtered else "too few were measured"
        cause = "the study is a list" if record.lists else cause
        yield f"Untestable, since {cause}: {untestable}."
    if sentences:
        truth = "importance" if record.holdout.right_direction is None else "signed t"
        yield (
            f"The figures are Spearman correlations with the {truth} of measured molecules that the model did not "
            "see: 0 is chance, and 1 perfect. `ridge` is the regression without the graph network."
        )


def _in_sentences(record: RunRecord, chosen: list[KindVerdict]) -> list[str]:
    pooled = ", over all contrasts" if len({each.contrast for each in record.regressions}) > 1 else ""
    sentences = []
    for each in (each for each in chosen if each.state != UNTESTABLE):
        right = "" if each.right_direction is None else f"{each.right_direction:.0%} went the predicted way, and "
        sentences.append(
            f"Predictions for {each.subject} are {_JUDGEMENT[each.state]}. Of {each.molecules:,} held out{pooled}, "
            f"{right}the Spearman correlation was {each.model:.2f}, where the walk's was {each.random_walk:.2f}."
        )
    return sentences
