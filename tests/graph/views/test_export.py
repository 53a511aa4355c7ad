"""Exports, read back by the programs and libraries that they are for."""

import io
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import networkx as nx
import openpyxl
import pandas as pd
import polars as pl
import pytest
import python_calamine
import torch
from ndex2.cx2 import RawCX2NetworkFactory
from writing import AWKWARD

from moda_graph.views.export.xlsx import xlsx
from moda_graph.views.figures.drawing import Figure
from moda_graph.views.predictions import RNA_CAVEAT
from moda_models.gnn.model import Data


@pytest.fixture(scope="module")
def folder(annotated, tmp_path_factory):
    return annotated.run.export(tmp_path_factory.mktemp("export"))[0].parent


def filled(table):
    return [{k: v for k, v in row.items() if isinstance(v, list) or pd.notna(v)} for row in table.to_dict("records")]


def in_network(run):
    return run.scores.dropna(subset="hop").astype({"hop": int, "degree": int})


def test_graphml_keeps_every_attribute(folder, annotated):
    def flat(row):
        return {key: ";".join(map(str, value)) if isinstance(value, list) else value for key, value in row.items()}

    graph, inside = nx.read_graphml(folder / "network.graphml", force_multigraph=True), in_network(annotated.run)
    assert graph.name == AWKWARD[0] and set(graph) == set(annotated.run.table("network")["id"])
    for row in map(flat, filled(inside)):
        node = graph.nodes[row.pop("id")]
        assert [(node[key], type(node[key])) for key in row] == [(each, type(each)) for each in row.values()]
    edges = sorted(({"source": a, "target": b} | each for a, b, each in graph.edges(data=True)), key=str)
    assert edges == sorted(map(flat, filled(annotated.run.edges)), key=str)


def test_the_exported_communities_have_their_names_verdicts_and_own_links(folder, annotated):
    run, graph = annotated.run, nx.read_graphml(folder / "communities.graphml", force_multigraph=True)
    communities = run.communities.set_index("community")
    assert set(graph) == set(run.leading_communities["members"].explode()) and set(graph) - set(in_network(run)["id"])
    for molecule, node in graph.nodes(data=True):
        own = communities.loc[node["community"]]
        assert molecule in own["members"] and type(node.get("hop", 0)) is int
        assert all(node[f"community_{key}"] == own[key] for key in ("name", "contrast", "direction", "grade"))
    assert [graph.nodes[hub]["community"] for hub in run.hubs["id"]] == run.hubs["community"].tolist()
    links = run.table("community_edges").loc[lambda rows: rows["source"].isin(graph) & rows["target"].isin(graph)]
    assert sorted(graph.edges(data="type")) == sorted(links[["source", "target", "type"]].itertuples(index=False))
    assert "ALIKE" in set(links["type"])


def test_cx2_keeps_every_attribute(folder, annotated):
    network = RawCX2NetworkFactory().get_cx2network(json.loads((folder / "network.cx2").read_text()))
    nodes = [each["v"] for each in network.get_nodes().values()]
    assert network.get_name() == AWKWARD[0]
    for node, row in zip(nodes, filled(in_network(annotated.run).rename(columns={"id": "represents"})), strict=True):
        assert {key: node[key] for key in row} == row
    edges = [
        {"source": nodes[e["s"]]["represents"], "target": nodes[e["t"]]["represents"]} | e["v"]
        for e in network.get_edges().values()
    ]
    assert edges == filled(annotated.run.edges)
    placed = RawCX2NetworkFactory().get_cx2network(str(folder / "communities.cx2")).get_nodes().values()
    assert len({(each["x"], each["y"]) for each in placed}) == len(placed) > 0


def test_the_workbook_has_the_tables_and_no_formula(folder, annotated):
    book = openpyxl.load_workbook(folder / "results.xlsx")
    assert not any(cell.data_type == "f" or cell.hyperlink for sheet in book for row in sheet for cell in row)
    assert book["Summary"]["A2"].value == f"Run '{AWKWARD[0]}'"
    sheet = python_calamine.load_workbook(folder / "results.xlsx").get_sheet_by_name("Hubs", load_merged_cells=False)
    header, *rows = sheet.to_python()
    columns, hubs = ["id", "symbol", "name", "measured"], pd.DataFrame(rows, columns=header)
    assert hubs[columns].to_dict("list") == annotated.run.hubs[columns].to_dict("list")
    assert hubs["score"].tolist() == pytest.approx(annotated.run.hubs["score"].tolist())
    assert set(AWKWARD) < {cell.value for cell in book["Scores"]["C"]}
    assert [cell.value for cell in book["Processes"][2]][1] == "Planted" and set(hubs["grade"]) == {"finding"}
    able = annotated.run.hidden.query("skill != 'no skill'")
    assert [cell.value for cell in book["Hidden (leading part)"]["A"]] == ["id", *able["id"]]
    assert any("has only the 500 best" in str(cell.value) for cell in book["Summary"]["A"])
    assert sum(RNA_CAVEAT in str(cell.value) for cell in book["Summary"]["A"]) == 1
    assert book["Scores"].max_row == len(annotated.run.scores) + 1


def test_every_kind_of_cell_comes_back_from_the_workbook():
    texts = ["a\x01b", "_x0041_", " two\nlines ", "1/2", "β & <i>", ""]
    table = pl.DataFrame({"^.*$": texts, "<r>n</r>": [1e-300, float("inf"), None, -2, 0.1 + 0.2, 0], "flag": True})
    book = python_calamine.load_workbook(io.BytesIO(xlsx(["<r>line</r>"], {"Table": table, "None": table.head(0)})))
    sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}
    header, *rows = sheets["Table"]
    assert header == table.columns
    assert list(zip(*rows, strict=True)) == [tuple(texts), (1e-300, "inf", "", -2, 0.1 + 0.2, 0), (True,) * 6]
    assert sheets["None"] == [header]
    assert sheets["Summary"][1] == ["<r>line</r>"]


def test_pyg_data_loads_without_pickled_code(folder, annotated):
    data = Data.from_dict(torch.load(folder / "network.pt", weights_only=True))
    hubs = annotated.run.hubs.set_index("id").loc[lambda rows: rows.index.isin(data.id)]
    assert data.validate() and {data.id[n] for n in data.hub.nonzero()} == set(hubs.index)
    for n in data.hub.nonzero():
        described = [data.community[n], data.community_name[n], data.community_grade[n]]
        assert described == hubs.loc[data.id[n], ["community", "community_name", "grade"]].tolist()
    pairs = {frozenset((data.id[a], data.id[b])) for a, b in data.edge_index.T}
    assert pairs == set(map(frozenset, annotated.run.edges[["source", "target"]].to_numpy()))
    for name, value in annotated.run.to_pyg():
        if torch.is_tensor(value):
            torch.testing.assert_close(data[name], value, rtol=0, atol=0, equal_nan=True)
        else:
            assert data[name] == value


def test_each_figure_is_a_vector_file_with_its_table(folder, annotated):
    drawings = sorted((folder / "figures").glob("*.svg"))
    assert len(drawings) == 8 + annotated.run.communities["grade"].isin(["finding", "changed"]).sum()
    assert "Planted: up, finding" in (folder / "figures/community-1.svg").read_text()
    assert "Planted (1)" in (folder / "figures/ranking.svg").read_text()
    for path in drawings:
        assert not ElementTree.parse(path).findall(".//{*}image") and len(
            pd.read_csv(path.with_suffix(".tsv"), sep="\t")
        )
        assert path.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
        assert f"{path.stem}: " in (folder / "figures/legends.txt").read_text()
    assert len(pd.read_csv(folder / "figures/volcano.tsv", sep="\t")) == len(annotated.run.importance)
    methods = (folder / "methods.txt").read_text()
    assert (
        all(each in methods for each in ("Palla", "ROAST", "Camera", "from reactome")) and "permutation" not in methods
    )


def test_a_pdf_embeds_its_font_as_journals_ask(caplog):
    figure = Figure("name", "", "", pd.DataFrame(), (2, 2), lambda canvas, _: canvas.add_subplot().set_title("Alanine"))
    assert b"/FontFile2" in figure.render("pdf")
    assert not caplog.records


@pytest.mark.parametrize(
    "names", [["AVATAR \N{MINUS SIGN}1…"], ["AVATAR", "β-Alanine", "Łódź"]], ids=["plain", "mixed"]
)
def test_the_small_fonts_of_a_pdf_draw_what_the_whole_ones_do(names):
    def draw(canvas, _):
        canvas.add_subplot(title=names[0]).barh(names, -1)
        canvas.suptitle(names[-1], weight="bold")

    figure = Figure("name", "", "", pd.DataFrame(), (3, 2), draw)
    after_pdf = figure.render_each("pdf", "png")
    assert after_pdf["png"] == figure.render("png")
    assert set(re.findall(rb"/FontName /\w+\+([\w-]+)", after_pdf["pdf"])) == {b"DejaVuSans", b"DejaVuSans-Bold"}


def test_the_command_writes_what_is_asked_and_overwrites_nothing_unasked(moda, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (written,) = moda("export", "--format", "methods").stdout.split()
    Path(written).write_text("edited")
    assert "--replace" in moda("export", "--format", "cx2", "--format", "methods", status=1).stderr
    assert [each.read_text() for each in Path("demo-export").iterdir()] == ["edited"]
    assert "cannot be written" in moda("export", "--format", "methods", "-o", written, status=1).stderr
