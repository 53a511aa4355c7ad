"""Sets are in the graph, and leave what a run takes from it as it was."""

from types import SimpleNamespace

import numpy as np
from source_files import OPEN
from writing import graph_file

from moda_graph import Project
from moda_graph.pipeline.context import add_context
from moda_graph.pipeline.snapshot import snapshot_of

PATHWAYS = {"reactome/pathways.gmt": "Top\tR-HSA-1\tAAA\tBBB\n", "huri/HuRI.tsv": OPEN["HuRI.tsv"]}


def graph_and_context(folder, files):
    frames = {}
    with Project(folder / "workspace") as project:
        project.build(graph_file(folder, files, {"gmt": "gene_sets"}))
        tables = snapshot_of(project.store).tables
    add_context(SimpleNamespace(put_frame=frames.__setitem__), tables, np.arange(3))
    return tables, {name: frame.rows() for name, frame in frames.items()}


def test_sets_stay_out_of_the_context(tmp_path):
    tables, context = graph_and_context(tmp_path / "with", PATHWAYS | {"gmt/a.gmt": "Ours\t\tAAA\tBBB\tCCC\n"})
    assert tables.nodes.filter(kind="pathway", category="gene set")["label"].to_list() == ["Ours"]
    assert tables.links.filter(type="IN_PATHWAY", sources="gmt").height == 3
    assert "reactome:R-HSA-1" in [node[0] for node in context["context_nodes"]]
    assert context == graph_and_context(tmp_path / "without", PATHWAYS)[1]
