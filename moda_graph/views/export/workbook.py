"""The sheets of a run's Excel workbook."""

import polars as pl

from moda_graph.results import catalogue
from moda_graph.results.causes import MOST_KEPT
from moda_graph.results.hidden import PART_IN_WORDS
from moda_graph.views import drug_notes, hidden_notes, listings, predictions, wording
from moda_graph.views.export import frames
from moda_graph.views.methods import Methods
from moda_graph.views.results import Results


def summary_of(results: Results) -> list[str]:
    """The lines of the first sheet, which says how far to trust the others."""
    lines = wording.summary(results.files).splitlines()
    if len(hidden := results.table("hidden")):
        lines += [
            f"The sheet '{catalogue.table('hidden').sheet}' has only {PART_IN_WORDS}. `moda hidden --format csv` gives "
            f"all {len(hidden):,} rows.",
            hidden_notes.how_to_read(hidden),
        ]
    if len(results.table("drugs")):
        lines.append(drug_notes.CAUTION)
    if len(upstream := results.table("upstream")):
        lines += [
            f"The sheet '{catalogue.table('upstream').sheet}' has only the graded ones among the best {MOST_KEPT} of "
            f"each contrast and role. `moda upstream --format csv` gives all {len(upstream):,} rows.",
        ]
    return [*lines, "", *str(Methods(results.files, beside_caveats=True)).splitlines()]


def sheets_of(results: Results) -> dict[str, pl.DataFrame]:
    """Each table that the run has, by its title."""
    record, scores = results.record, results.table("scores")
    sheets: dict[str, pl.DataFrame] = {
        "Hubs": frames.stored(results.files, "hubs"),
        "Untested candidates": frames.converted(listings.candidates(scores, results.table("communities"))),
        "Self-check": frames.converted(predictions.skill_table(record)),
    }
    for declared in catalogue.tables():
        if declared.sheet and results.files.has_table(name := declared.name.rstrip("*")):
            sheets[declared.sheet] = (
                frames.converted(declared.sheet_rows(results.table(name)))
                if declared.sheet_rows
                else frames.stored(results.files, name)
            )
    return sheets
