"""A run in the formats of other programs, as files by name."""

import io
from collections.abc import Callable, Collection, Iterator

from moda_graph.views.export import networks, pyg, workbook
from moda_graph.views.figures import communities, figures_of
from moda_graph.views.methods import Methods
from moda_graph.views.results import Results
from moda_graph.workspace.delimited import to_text
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.errors import InputError, suggest

Files = Iterator[tuple[str, bytes]]


def _figures(results: Results) -> Files:
    figures = [*figures_of(results), *communities.networks(results)]
    for figure in figures:
        yield from ((f"figures/{figure.name}.{form}", each) for form, each in figure.render_each("svg", "pdf").items())
        yield f"figures/{figure.name}.tsv", to_text(figure.table).encode()
    yield "figures/legends.txt", "".join(f"{each.name}: {each.title}. {each.caption}\n\n" for each in figures).encode()


def _pyg(results: Results) -> Files:
    import torch

    # A dictionary of tensors loads without running pickled code.
    torch.save(pyg.to_pyg(results.files).to_dict(), content := io.BytesIO())
    yield "network.pt", content.getvalue()


_FORMATS: dict[str, Callable[[Results], Files]] = {
    "graphml": lambda results: ((f"{each.name}.graphml", networks.graphml(each)) for each in networks.of(results)),
    "cx2": lambda results: ((f"{each.name}.cx2", networks.cx2(each)) for each in networks.of(results)),
    "xlsx": lambda results: iter([("results.xlsx", workbook.workbook(results))]),
    "pyg": _pyg,
    "figures": _figures,
    "methods": lambda results: iter([("methods.txt", str(Methods(results.files)).encode())]),
}


def export(run: RunFiles, formats: Collection[str]) -> dict[str, bytes]:
    """The files of these formats, or of all."""
    if unknown := [each for each in formats if each not in _FORMATS]:
        raise InputError(f"MODA exports no '{unknown[0]}'; {suggest(unknown[0], _FORMATS)}")
    results = Results(run)
    return dict(file for name, make in _FORMATS.items() if name in formats or not formats for file in make(results))
