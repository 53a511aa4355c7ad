"""Upstream causes for a reader: in brief, and in words."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from moda_graph.views.contrasts import in_contrast
from moda_loaders.errors import InputError, suggest
from moda_models.sets.grades import CHANGED, FINDING, NONE, UNTESTED

NAME_OF_ROLE = {"factor": "transcription factor", "mirna": "miRNA", "enzyme": "enzyme or transporter"}
MEANING = (
    "A cause's direction is that of its activity, inferred from its targets and not from its own amount. It is a "
    "hypothesis to test: a change in the mix of cell types moves targets too."
)
OF_HUBS = (
    "An upstream hub is a cause inferred from its targets, and a hypothesis to test. Its direction is that of its "
    "activity and not of its own amount, and its community is one that it explains. `moda upstream` lists the causes."
)
_GRADE_IN_WORDS = {
    FINDING: "a finding",
    CHANGED: "its targets changed, but do not stand out",
    NONE: "not significant",
    UNTESTED: "too few measured targets to test",
}
_TARGETS_SHOWN = 5


def in_signature(causes: pd.DataFrame, name: str) -> pd.DataFrame:
    if not (is_own := causes["signature"].str.lower() == name.strip().lower()).any():
        raise InputError(f"The table has no signature '{name}'; {suggest(name, causes['signature'].unique())}")
    return causes[is_own]


def grouped(causes: pd.DataFrame, key: str) -> pd.DataFrame:
    """Each contrast's or signature's roles one after another."""
    return (
        causes.assign(place=pd.factorize(causes[key])[0]).sort_values(["place", "role", "rank"]).drop(columns="place")
    )


def brief(causes: pd.DataFrame, key: str) -> pd.DataFrame:
    """For a terminal. `key` is the column that tells contrasts or signatures apart."""
    table = causes.assign(
        q_value=causes["q_value"].map("{:.1g}".format),
        targets=causes["targets"].map(lambda names: ", ".join(names[:_TARGETS_SHOWN])),
    )
    columns = ["role", "rank", "symbol", "direction", "grade", "q_value", "targets"]
    return table[[key, *columns] if causes[key].nunique() > 1 else columns]


def notes(causes: pd.DataFrame, key: str, *, has_samples: bool) -> list[str]:
    """What to say below these rows."""
    if causes.empty:
        return [
            "No cause could be judged. That needs signed changes of genes or metabolites, and a graph with regulators "
            "or enzymes whose targets were measured; `moda info` lists its sources."
        ]
    lines = [f"{key.capitalize()}: {causes[key].iloc[0]}."] if causes[key].nunique() == 1 else []
    lines.append(MEANING)
    if not (causes["grade"] == FINDING).any():
        lines.append("None of these is a finding, so the ranks are leads only.")
    elif not has_samples:
        lines.append(
            "Without samples, the only test is whether the targets stand out from the other molecules. That also "
            "passes targets that merely vary together, so the q-values are optimistic."
        )
    return lines


def activity_in_words(row: Mapping[Any, Any]) -> str:
    """Such as `more active in tumour vs normal`."""
    return f"{'more' if row['direction'] == 'up' else 'less'} active {in_contrast(row['contrast'])}"


def cause_in_words(row: Mapping[Any, Any]) -> str:
    """A row of upstream.tsv."""
    way = "more" if row["direction"] == "up" else "less"
    return (
        f"As a cause ({NAME_OF_ROLE[row['role']]}), {row['contrast']}: {way} "
        f"active, rank {row['rank']:,}; {_GRADE_IN_WORDS[row['grade']]} (q {row['q_value']:.2g}, "
        f"{row['measured']:,} measured targets)."
    )
