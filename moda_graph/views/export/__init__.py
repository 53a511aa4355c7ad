"""A run in the formats of other programs, as files by name. Each format imports what it needs."""

from collections.abc import Collection
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import nullcontext

from moda_graph import torch_process
from moda_graph.views.results import Results
from moda_graph.workspace.delimited import to_text
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.errors import InputError, suggest

FORMATS = ("graphml", "cx2", "xlsx", "pyg", "figures", "methods")


def export(run: RunFiles, formats: Collection[str]) -> dict[str, bytes]:
    """The files of these formats, or of all."""
    if unknown := [each for each in formats if each not in FORMATS]:
        raise InputError(f"MODA exports no '{unknown[0]}'; {suggest(unknown[0], FORMATS)}")
    results, wanted = Results(run), set(formats or FORMATS)
    # Polars, zlib and PyTorch's import use another core, while Matplotlib keeps Python busy.
    with ThreadPoolExecutor() as threads, torch_process.started("torch") if "pyg" in wanted else nullcontext():
        pyg = _start_pyg(run, torch_process.take() or threads) if "pyg" in wanted else {}
        workbook = _start_workbook(results, threads) if "xlsx" in wanted else {}
        networks = _start_networks(results, wanted, threads) if wanted & {"graphml", "cx2"} else {}
        files: dict[str, bytes] = {}
        for name, make in (("figures", _figures), ("methods", _methods)):
            if name in wanted:
                files |= make(results)
        return {name: started.result() for name, started in (networks | workbook | pyg).items()} | files


def _start_workbook(results: Results, threads: Executor) -> dict[str, Future[bytes]]:
    from moda_graph.views.export.workbook import sheets_of, summary_of
    from moda_graph.views.export.xlsx import xlsx

    return {"results.xlsx": threads.submit(xlsx, summary_of(results), sheets_of(results))}


def _start_networks(results: Results, wanted: set[str], threads: Executor) -> dict[str, Future[bytes]]:
    from moda_graph.views.export.cx2 import cx2
    from moda_graph.views.export.graphml import graphml
    from moda_graph.views.export.networks import networks_of

    networks = networks_of(results)
    return {
        f"{network.name}.{form}": threads.submit(write, network)
        for form, write in (("graphml", graphml), ("cx2", cx2))
        if form in wanted
        for network in networks
    }


def _start_pyg(run: RunFiles, executor: Executor) -> dict[str, Future[bytes]]:
    from moda_graph.views.export.pyg import attributes
    from moda_models.gnn.tensors import as_torch_file

    return {"network.pt": executor.submit(as_torch_file, attributes(run))}


def _figures(results: Results) -> dict[str, bytes]:
    from moda_graph.views.figures import community_networks, figures_of

    figures = [*figures_of(results), *community_networks.networks(results)]
    files: dict[str, bytes] = {}
    for figure in figures:
        forms = figure.render_each("svg", "pdf") | {"tsv": to_text(figure.table).encode()}
        files |= {f"figures/{figure.name}.{form}": content for form, content in forms.items()}
    legends = "".join(f"{each.name}: {each.title}. {each.caption}\n\n" for each in figures)
    return files | {"figures/legends.txt": legends.encode()}


def _methods(results: Results) -> dict[str, bytes]:
    from moda_graph.views.methods import Methods

    return {"methods.txt": str(Methods(results.files)).encode()}
