"""report.html: one page that needs no network and no server."""

from base64 import b64encode
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import jinja2
import pandas as pd

from moda_graph.results.labels import labels_of
from moda_graph.views import causes, hidden_notes, listings, predictions, wording
from moda_graph.views.changes import MIXED
from moda_graph.views.contrasts import in_contrast
from moda_graph.views.figures import early_figures, late_figures
from moda_graph.views.figures.drawing import Figure
from moda_graph.views.links import links
from moda_graph.views.methods import Methods
from moda_graph.views.report.evidence import network_data, own_effects
from moda_graph.views.results import Results
from moda_graph.workspace.run_files import RunFiles
from moda_models.skill.states import ABOVE_CHANCE

_MOST_ROWS = 1000
_BEST_COMMUNITIES = 6
_BEST_PROCESSES = 15
_BEST_HIDDEN = 10
_BEST_CAUSES = 10


@dataclass(frozen=True)
class Ahead:
    """The parts of a report that training and detection do not change."""

    template: jinja2.Template
    plotly: str
    figures: list[tuple[Figure, str]]  # each with its image as an address


def draw_ahead(run: RunFiles) -> Ahead:
    """Start the report of a run that has been through score and extract, for `report` to finish."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, ""), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return Ahead(
        template=environment.get_template("page.html"),
        plotly=files("plotly").joinpath("package_data/plotly.min.js").read_text("utf-8"),
        figures=[(figure, _address(figure)) for figure in early_figures(Results(run))],
    )


def report(run: RunFiles, ahead: Ahead | None = None) -> bytes:
    """The page. It holds no time and no path, so the same files give the same bytes, with or without `ahead`."""
    ahead = ahead or draw_ahead(run)
    results, record = Results(run), run.record
    of_hub = ["id", "role", "community", "community_name", "contrast", "grade", "direction", "direction_probability"]
    hubs = results.table("hubs").reindex(columns=of_hub).astype({"community": "Int64"})
    hubs = hubs.merge(results.molecules.drop(columns=["contrast", "direction"]))
    hidden = run.optional_table("hidden").loc[lambda rows: rows["skill"].isin(ABOVE_CHANCE) & rows["unit"].notna()]
    hidden = listings.foremost_hidden(hidden, _BEST_HIDDEN, each=3)
    communities, processes = results.table("communities"), run.optional_table("processes")
    if len(stability := results.table("stability")):
        hubs = hubs.merge(stability.reindex(columns=["id", "patients"]), how="left")
    candidates = listings.candidates(results.table("scores"), communities)
    page = ahead.template.render(
        record=record,
        simulated=results.is_simulated,
        caveats=wording.caveats(run),
        verdicts=predictions.verdicts(record),
        best=listings.foremost(listings.graded(communities), _BEST_COMMUNITIES, each=1)["community"].tolist(),
        processes=_rows(listings.foremost(listings.graded(processes), _BEST_PROCESSES, each=3)),
        processes_in_numbers=wording.processes_in_numbers(processes) if len(processes) else None,
        causes=_rows(listings.foremost_causes(run.optional_table("upstream"), _BEST_CAUSES)),
        name_of_role=causes.NAME_OF_ROLE,
        activity=causes.activity_in_words,
        causes_note=causes.MEANING,
        hubs=_rows(hubs),
        effects=own_effects(results, hubs["id"].head(_MOST_ROWS).tolist()),
        candidates=_rows(candidates),
        hidden=_rows(hidden.assign(label=labels_of(hidden))),
        hidden_note=hidden_notes.INTERVAL,
        probability=predictions.probability_in_words,
        lacks_metabolites=predictions.lacks_metabolites(record),
        in_print=wording.in_print,
        in_contrast=in_contrast,
        most_rows=_MOST_ROWS,
        links=(lambda _: {}) if results.is_simulated else links,
        data=network_data(results),
        figures=[*ahead.figures, *((figure, _address(figure)) for figure in late_figures(results))],
        omics_disagree=(results.changes["change"] == MIXED).any(),
        lacks_pca=bool(record.contrasts) and results.table("pca").empty,
        methods=Methods(run, beside_caveats=True),
        plotly=ahead.plotly,
    )
    return page.encode()


def _rows(table: pd.DataFrame) -> list[dict[Any, Any]]:
    shown = table.head(_MOST_ROWS)
    return shown.astype(object).where(shown.notna(), None).to_dict("records")


def _address(figure: Figure) -> str:
    form, media = ("png", "png") if figure.is_dense else ("svg", "svg+xml")
    return f"data:image/{media};base64,{b64encode(figure.render(form)).decode()}"
