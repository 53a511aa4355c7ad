"""The rows of the report's tables."""

from typing import Any, NamedTuple

import pandas as pd

from moda_graph.results.causes import graded_part, leading_causes
from moda_graph.results.labels import labels_of
from moda_graph.views import listings
from moda_graph.views.results import Results
from moda_models.importance.effects import strongest

_MOST_ROWS = 200
_MOST_METABOLITES = 1500
_LEADS = 10
ARROWS = {"up": " ↑", "down": " ↓", "mixed": " ↑↓"}


class Listing(NamedTuple):
    rows: list[dict[Any, Any]]
    more: int  # that the run has, and the page leaves out


def of_run(results: Results) -> dict[str, Listing]:
    run = results.files
    hidden = listings.above_chance(run.optional_table("hidden"))
    processes, upstream = listings.graded(run.optional_table("processes")), run.optional_table("upstream")
    causes = graded_part(upstream).assign(is_leading=lambda rows: rows.index.isin(leading_causes(upstream).index))
    candidates = listings.candidates(results.table("scores"), results.table("communities"))
    drugs = run.optional_table("drugs")
    return {
        "communities": _communities(results),
        "processes": _listing(listings.foremost(processes, _MOST_ROWS, each=_LEADS), len(processes)),
        "causes": _listing(
            causes.sort_values("is_leading", ascending=False, kind="stable").head(_MOST_ROWS),
            len(listings.graded(upstream)),
        ),
        "hubs": _listing(_hubs(results)),
        "candidates": _listing(_labelled(candidates.head(_MOST_ROWS)), len(candidates)),
        "metabolites": _metabolites(results),
        "hidden": _listing(_labelled(listings.foremost_hidden(hidden, _MOST_ROWS, each=_LEADS)), len(hidden)),
        "drugs": _listing(drugs.head(_MOST_ROWS), len(drugs)),
        "validated": _listing(run.optional_table("validation_findings")),
    }


def _listing(shown: pd.DataFrame, total: int = 0) -> Listing:
    return Listing(shown.astype(object).where(shown.notna(), None).to_dict("records"), max(total - len(shown), 0))


def _labelled(molecules: pd.DataFrame) -> pd.DataFrame:
    return molecules.assign(label=labels_of(molecules))


def _communities(results: Results) -> Listing:
    """The graded ones; or failing those, the leads."""
    every = results.table("communities")
    graded = listings.graded(every)
    shown = listings.foremost(graded, _MOST_ROWS, each=_LEADS) if len(graded) else every.head(_LEADS)
    leaders = [listings.leaders(row) for row in shown.to_dict("records")]
    shown = shown.assign(
        leaders=pd.Series(leaders, shown.index, object), is_drawn=shown["community"].isin(results.drawn["community"])
    )
    return _listing(shown, len(graded))


def _hubs(results: Results) -> pd.DataFrame:
    columns = ["id", "role", "community", "community_name", "contrast", "grade", "direction", "direction_probability"]
    hubs = results.table("hubs").reindex(columns=columns).astype({"community": "Int64", "contrast": object})
    own = strongest(results.effects[results.effects["id"].isin(hubs["id"])], ["id", "contrast"])
    hubs = hubs.merge(results.molecules[["id", "label", "name"]])
    hubs = hubs.merge(own[["id", "contrast", "log2_fold_change", "effect_size", "fdr"]], how="left")
    if len(stability := results.table("stability")):
        hubs = hubs.merge(stability.reindex(columns=["id", "patients"]), how="left")
    return hubs


def _metabolites(results: Results) -> Listing:
    """Each with the genes that act on it, those first that changed."""
    effects = results.files.optional_table("effects")
    every = effects[effects["kind"] == "metabolite"].dropna(subset="direction")
    shown = _labelled(every.head(_MOST_METABOLITES))
    if shown.empty:
        return Listing([], 0)
    genes = dict(results.names.select("id", "genes").drop_nulls().rows())
    changed = strongest(effects[(effects["kind"] != "metabolite") & effects["differential"]], ["symbol", "contrast"])
    ways = changed[["symbol", "contrast", "direction"]].to_numpy()
    marks = {(symbol, contrast): (rank, symbol + ARROWS[way]) for rank, (symbol, contrast, way) in enumerate(ways)}
    marked = [
        [
            text
            for _, text in sorted(marks.get((each, contrast), (len(marks), each)) for each in genes.get(molecule, ()))
        ]
        for molecule, contrast in zip(shown["id"], shown["contrast"], strict=True)
    ]
    return _listing(shown.assign(genes=pd.Series(marked, shown.index, object)), len(every))
