"""Predicted changes, on a study whose changes follow factors that only the atlas knows of."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from moda_graph import Project, Study
from moda_graph.pipeline import stages

pytestmark = pytest.mark.slow
GENES = pd.Index([f"GEN{number}" for number in range(1, 1801)], name="gene")
HIDDEN, NOT_IN_ATLAS = GENES[::3], GENES[:90]
GROUPS = np.repeat(["control", "first", "second"], 10)


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """The two diseases move the genes along unrelated factors. The graph's links are random."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("hidden")
    loadings, level = rng.normal(size=(len(GENES), 6)), rng.normal(8, 1.5, (len(GENES), 1))
    atlas = level + 0.4 * loadings @ rng.normal(size=(6, 60)) + rng.normal(0, 0.3, (len(GENES), 60))
    pd.DataFrame(atlas, GENES).add_prefix("tissue").drop(NOT_IN_ATLAS).to_csv(folder / "atlas.csv")
    genes = {"hgnc_id": [f"HGNC:{n + 1}" for n in range(len(GENES))], "symbol": GENES, "name": "a gene"}
    aliases = np.where(GENES.isin(["GEN301", "GEN304"]), "TWIN", "")
    pd.DataFrame(genes).assign(locus_type="gene with protein product", alias_symbol=aliases).to_csv(
        folder / "genes.tsv", sep="\t", index=False
    )
    edges = pd.DataFrame(rng.choice(GENES, (6000, 2)), columns=["source", "target"])
    edges.assign(source_type="protein", target_type="protein", relation="interacts_with").to_csv(
        folder / "edges.tsv", sep="\t", index=False
    )
    (folder / "graph.toml").write_text(
        'sources.hgnc = "genes.tsv"\nedge_lists.random = "edges.tsv"\n'
        'atlas.tissues = { path = "atlas.csv", omic = "mrna", scale = "log2" }\n'
    )
    shifts = 0.5 * loadings[:, :1] * (GROUPS == "first") - 0.5 * loadings[:, 1:2] * (GROUPS == "second")
    matrix = pd.DataFrame(level + shifts + rng.normal(0, 0.4, shifts.shape), GENES).add_prefix("S")
    study = Study(
        name="three groups",
        samples={
            "file": pd.DataFrame({"sample": matrix.columns, "group": GROUPS}),
            "contrasts": [["first", "control"], ["second", "control"]],
        },
        omics={"mrna": {"file": matrix.drop(HIDDEN).rename({"GEN2": "TWIN"}), "scale": "log2"}},
        model={"epochs": 10},
    )
    means = matrix.T.groupby(GROUPS).mean().T
    changes = {f"{group} vs control": means[group] - means["control"] for group in ("first", "second")}
    with Project(folder / "workspace") as project:
        project.build(folder / "graph.toml")
        yield SimpleNamespace(project=project, run=project.run(study), changes=changes)


@pytest.mark.parametrize("contrast", ["first vs control", "second vs control"])
def test_each_contrasts_changes_are_predicted_as_well_as_the_run_says(world, contrast):
    hidden = world.run.hidden_in(contrast).query("basis == 'atlas'").set_index("symbol")
    truth = world.changes[contrast][hidden.index]
    assert hidden["t"].corr(truth, "spearman") == pytest.approx(hidden["correlation"].iloc[0], abs=0.05)
    assert hidden["change"].corr(truth) > 0.85 and set(hidden["skill"]) == {"skill shown"}
    assert np.polyfit(hidden["change"], truth, 1)[0] == pytest.approx(1, abs=0.15)
    assert 0.85 < truth.between(hidden["low"], hidden["high"]).mean() < 0.95
    is_right = (hidden["direction"] == "up") == (truth > 0)
    assert is_right.mean() == pytest.approx(hidden["direction_probability"].mean(), abs=0.04)
    assert hidden["score"].corr(truth.abs(), "spearman") > 0.6


def test_the_atlas_does_not_vouch_for_the_molecules_that_it_lacks(world):
    lacking = world.run.hidden[world.run.hidden["symbol"].isin(NOT_IN_ATLAS)]
    assert len(lacking) >= 58 and set(lacking["basis"]) == {"graph"} and set(lacking["skill"]) == {"no skill"}
    assert ((lacking["low"] < 0) & (lacking["high"] > 0)).all()
    assert dict(world.run.skill[["basis", "state"]].to_numpy()) == {"atlas": "skill shown", "graph": "no skill"}


def test_molecules_outside_the_network_are_predicted_and_disputed_ones_are_not(world):
    predicted = set(world.run.hidden["symbol"])
    assert predicted - set(world.run.scores["symbol"])
    # The feature TWIN may be either of these, so neither is a discovery.
    assert {*HIDDEN, "GEN2"} - predicted <= {"GEN301", "GEN304", *NOT_IN_ATLAS}
    assert not predicted & {"GEN301", "GEN304", *GENES.drop([*HIDDEN, "GEN2"])}


def test_an_explanation_names_measured_molecules_that_went_the_same_way(world):
    best = world.run.hidden.iloc[0]
    explanation = world.run.explain(best["symbol"])
    own = world.changes[best["contrast"]][explanation.drivers["symbol"]]
    assert len(own) == 10 and set(explanation.drivers["change"]) == {best["direction"]}
    assert set(np.sign(own)) == {np.sign(best["t"])} and not own.index.isin(HIDDEN).any()
    assert "varies alike in the atlas" in explanation.drivers["path"][0] and "in the atlas" in explanation.summary()
    assert explanation.features["gate"].dropna().between(0, 2).all() and explanation.features["gate"].std() > 0


def test_another_tools_results_are_predicted_from_unless_they_were_filtered(world):
    effects = world.run.effects_in("first vs control")
    results = effects[["symbol", "log2_fold_change", "p_value", "fdr"]].set_axis(
        ["gene", "log2FoldChange", "pvalue", "padj"], axis="columns"
    )

    def hidden(rows):
        study = Study(name="results", results={"mrna": {"file": rows}}, model={"epochs": 1})
        return stages.analyse(study, world.project.store, until="train").table("hidden")

    whole = hidden(results).query("basis == 'atlas'").set_index("symbol")
    assert whole["change"].corr(world.changes["first vs control"]) > 0.85
    assert hidden(results.query("padj < 0.05")).empty
