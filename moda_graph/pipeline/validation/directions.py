"""Whether each molecule of a panel changed in the other cohort as it did in the discovery."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from moda_graph.pipeline.validation.cohort import Classes, Cohort
from moda_graph.results.causes import UPSTREAM
from moda_graph.results.record import ContrastDesign
from moda_graph.workspace.run_files import RunFiles


def for_panels(run: RunFiles) -> pd.DataFrame:
    """scores.tsv, with no upstream cause as a hub: its activity changed, and its own amount need not."""
    scores, hubs = run.table("scores"), run.table("hubs")
    return scores.assign(hub=scores["id"].isin(hubs.loc[hubs["role"] != UPSTREAM, "id"]))


def with_grades(run: RunFiles, molecules: pd.DataFrame) -> pd.DataFrame:
    """Rows of scores.tsv in brief, each hub with the `grade` of the community that it stands for."""
    brief = molecules[["id", "symbol", "name", "score", "measured"]]
    return brief.merge(run.table("hubs")[["id", "grade"]], how="left")


def directions(
    run: RunFiles,
    lead: pd.DataFrame,
    ours: Cohort | None,
    other: Cohort,
    matched: tuple[Classes, Classes] | None,
    notes: list[str],
) -> pd.DataFrame:
    """Each molecule's change here and there. That of a hidden one here is the predicted one."""
    sides: list[tuple[tuple[str, ...], tuple[str, ...]]] = [
        ((case,), (reference,)) for case, reference in (ours.contrasts[0] if ours else ("", ""), other.contrasts[0])
    ]
    if matched:
        sides = [(list(each.values())[-1], next(iter(each.values()))) for each in matched]
    own = ours.changes(*sides[0])["t"] if ours else run.table("measured").set_index("id")["direction"].dropna()
    own = own.combine_first(_predicted(run, *sides[0]))
    table = with_grades(run, lead).join(other.changes(*sides[1]), on="id")
    here, words = np.sign(table["id"].map(own)), {1: "up", -1: "down"}
    table = table.assign(
        detectable=table["id"].isin(other.values.columns),
        change=here.map(words),
        change_there=np.sign(table["t"]).map(words),
        same_direction=(here == np.sign(table["t"])).astype(object).where(here.notna() & table["t"].notna(), None),
    )
    if len(compared := table.dropna(subset="same_direction")):
        described = [" against ".join(" + ".join(groups) for groups in each) for each in sides]
        notes.append(
            f"{compared['same_direction'].sum()} of {len(compared)} changed in the same direction ({described[1]} there"
            f"{f', {described[0]} here' if ours else ''})."
        )
    return table[[*table.columns.drop(["t", "p_value", "fdr"]), "p_value", "fdr"]].reset_index(drop=True)


def _predicted(run: RunFiles, cases: Sequence[str], references: Sequence[str]) -> pd.Series[float]:
    """Each hidden molecule's t, as the mean over the run's contrasts between these groups, whichever way round."""
    hidden = run.optional_table("hidden")
    signs = {
        each.contrast: (each.case in cases and each.reference in references)
        - (each.case in references and each.reference in cases)
        for each in run.record.contrasts
        if isinstance(each, ContrastDesign)
    }
    # Tables of results name no groups, so each molecule has its strongest contrast, as the measured ones do.
    if not signs:
        return hidden.drop_duplicates("id").set_index("id")["t"].dropna()
    sign = hidden["contrast"].map(signs)
    return (hidden["t"] * sign)[sign != 0].groupby(hidden["id"]).mean()
