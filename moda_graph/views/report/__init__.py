"""report.html: one page that needs no network and no server."""

from base64 import b64encode
from functools import cache
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path

import jinja2
from isal import igzip
from markupsafe import Markup

from moda_graph.views import causes, drug_notes, hidden_notes, phrases, predictions, wording
from moda_graph.views.caveats import caveats
from moda_graph.views.contrasts import in_contrast
from moda_graph.views.headlines import compared, headlines
from moda_graph.views.links import links
from moda_graph.views.methods import Methods
from moda_graph.views.report import tables
from moda_graph.views.report.data import page_data
from moda_graph.views.results import Results
from moda_graph.views.study_methods import quality_control
from moda_graph.workspace.run_files import RunFiles

_FOLLOW_UPS = ("validation", "validation_survival", "knockouts")


@cache
def template() -> jinja2.Template:
    """With its libraries, and compiled, which a run has done while it waits for training."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__name__, ""), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    # itables carries DataTables. Importing it would take longer than the rest of the page.
    itables = find_spec("itables")
    assert itables and itables.origin
    bundle = Path(itables.origin).with_name("html")
    environment.globals |= {
        "plotly": _packed(files("plotly").joinpath("package_data/plotly.min.js").read_bytes()),
        "datatables": _packed((bundle / "dt_bundle.js").read_bytes()),
        "datatables_style": (bundle / "dt_bundle.css").read_text("utf-8"),
        "causes": causes,
        "drug_notes": drug_notes,
        "hidden_notes": hidden_notes,
        "predictions": predictions,
        "phrases": phrases,
        "wording": wording,
        "in_contrast": in_contrast,
        "quality_control": quality_control,
    }
    for name in environment.list_templates(["html"]):
        environment.get_template(name)
    return environment.get_template("page.html")


def report(run: RunFiles) -> bytes:
    """The page. It holds no time and no path, so the same files give the same bytes."""
    results = Results(run)
    page = template().render(
        record=run.record,
        results=results,
        compared=compared(run),
        headlines=headlines(run),
        caveats=lambda *about: caveats(run, about),
        tables=tables.of_run(results),
        links=(lambda _: {}) if results.is_simulated else links,
        has_samples=run.has_table("pca") or "values.parquet" in run.contents,
        figures=_follow_up_figures(results),
        methods=Methods(run, beside_caveats=True),
        data=_packed(page_data(results).encode()),
    )
    return page.encode()


def _packed(content: bytes) -> Markup:
    return Markup(b64encode(igzip.compress(content, mtime=0)).decode())


def _follow_up_figures(results: Results) -> list[tuple[object, str]]:
    """Each with its image as an address. Without any, Matplotlib is not imported."""
    if not any(map(results.files.has_table, _FOLLOW_UPS)):
        return []
    from moda_graph.views.figures import follow_up_figures

    return [
        (each, f"data:image/svg+xml;base64,{b64encode(each.render()).decode()}") for each in follow_up_figures(results)
    ]
