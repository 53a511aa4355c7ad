"""Directions in the report, the figures and the exports, for a run whose contrasts and omics disagree."""

import io
from types import SimpleNamespace

import networkx as nx
import pandas as pd
import pytest
from browsing import opened

from moda_graph.views import palette
from moda_graph.views.changes import changes_of
from moda_graph.views.export import export
from moda_graph.views.report import report

EARLY, LATE = "disease vs healthy", "<b>late</b> vs disease"


@pytest.fixture(scope="module")
def study(annotated):
    """Three linked hubs. One rises and then falls further, one's omics disagree early, and one barely moves."""
    files = annotated.files.copy()
    hubs = annotated.run.hubs.loc[lambda hubs: hubs["measured"] & hubs["communities"].map(lambda each: 1 in each)]
    edges = annotated.run.edges.loc[lambda edges: edges["source"].isin(hubs["id"]) & edges["target"].isin(hubs["id"])]
    network = nx.from_pandas_edgelist(edges)
    turning = hubs["id"].iloc[0]
    split, faint = hubs["id"][hubs["id"].isin(network[turning])].iloc[:2]
    effects = pd.DataFrame(
        [
            (turning, "mrna", LATE, "down", -3, 1e-9, True),
            (turning, "mrna", EARLY, "up", 2.4, 1e-5, True),
            (split, "mrna", EARLY, "up", 2, 1e-4, True),
            (split, "protein", EARLY, "down", -2, 1e-3, True),
            (split, "mrna", LATE, "up", 2, 1e-3, True),
            (faint, "mrna", EARLY, "down", -0.1, 0.5, False),
        ],
        columns=["id", "omic", "contrast", "direction", "log2_fold_change", "p_value", "differential"],
    )
    effects = effects.merge(annotated.run.scores[["id", "symbol", "name", "kind"]])
    files.put_table("effects", effects.assign(fdr=effects["p_value"], effect_size=1, signed_rank=0.5))
    labels = annotated.run.scores.set_index("id")["symbol"]
    return SimpleNamespace(files=files, turning=turning, split=split, faint=faint, labels=labels)


def test_colours_and_arrows_follow_the_chosen_contrast(chromium, study, tmp_path):
    (tmp_path / "report.html").write_bytes(report(study.files))
    with opened(chromium, tmp_path / "report.html") as page:
        members = study.files.table("communities")["members"][0]

        def shown():
            page.locator("#network .point").nth(members.index(study.turning)).press("Enter")
            fills = page.evaluate("document.getElementById('network').data.at(-1).marker.color")
            cells = page.locator("#evidence td:nth-child(2)").all_inner_texts()
            arrows = {name: arrow for name, _, arrow in (each.partition(" ") for each in cells)}
            return (
                page.text_content("#network .gtitle"),
                [fills[members.index(each)] for each in (study.turning, study.split, study.faint)],
                [arrows[study.labels[each]] for each in (study.split, study.faint)],
            )

        pale = palette.fill_of("down", False, "measured")
        assert shown() == (f"1. Planted{EARLY}", [palette.VERMILION, palette.PURPLE, pale], ["↑↓", ""])
        page.select_option("#contrast", LATE)
        assert shown() == (f"1. Planted{LATE}", [palette.BLUE, palette.VERMILION, palette.GREY], ["↑", ""])
        assert "Planted" not in page.inner_text("#found") + page.inner_text("#hubs")


def test_exports_name_the_contrast_and_omic_of_a_change(study):
    files = export(study.files, ["graphml", "figures"])
    whole, leading = (nx.parse_graphml(files[f"{name}.graphml"]).nodes for name in ("network", "communities"))
    figure = pd.read_csv(io.BytesIO(files["figures/community-1.tsv"]), sep="\t", index_col="id").to_dict("index")

    def change(molecule):
        return molecule["change"], molecule["change_contrast"], molecule["change_omic"]

    assert change(whole[study.turning]) == ("down", LATE, "mrna")
    assert whole[study.turning][f"change in {EARLY}"] == "up"
    assert f"change in {EARLY}" not in whole[study.faint]
    for molecules in (leading, figure):
        assert change(molecules[study.turning]) == ("up", EARLY, "mrna")
        assert change(molecules[study.split]) == ("mixed", EARLY, "mrna up, protein down")
    assert f">{EARLY}<" in files["figures/community-1.svg"].decode()


def test_predicted_flux_does_not_contradict_a_measurement():
    effects = pd.DataFrame({"omic": ["flux", "metabolite"], "direction": ["up", "down"], "fdr": [1e-9, 1e-3]})
    changes = changes_of(effects.assign(id="chebi:1", contrast=EARLY, differential=True, signed_rank=1, p_value=0))
    assert changes[["change", "change_omic"]].to_numpy().tolist() == [["down", "metabolite"]]
