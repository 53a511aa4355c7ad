"""Flux and knockouts on cobrapy's own small model, against cobrapy, and with no graph."""

import gzip
import json
import shutil
from importlib.resources import files

import cobra
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from plain_cobra import PlainModel

from moda_graph import InputError, Project
from moda_graph.cli import main
from moda_graph.pipeline.flux import prediction

MODEL = files("cobra") / "data/textbook.xml.gz"
MEDIUM = ["EX_glc__D_e", "EX_o2_e", "EX_h2o_e", "EX_h_e", "EX_nh4_e", "EX_pi_e", "EX_co2_e"]


@pytest.fixture(scope="module")
def plain():
    model = cobra.io.read_sbml_model(str(MODEL))
    compounds = {}
    for metabolite in model.metabolites:
        compounds.setdefault(metabolite.id[:-2], []).append(metabolite.id)
    return PlainModel(model, MEDIUM, compounds)


@pytest.fixture(scope="module")
def expression(plain):
    genes = pd.Index([gene.id for gene in plain.model.genes], name="gene")
    rng = np.random.default_rng(0)
    values = rng.lognormal(3, 1.2, (len(genes), 12)) * (rng.random((len(genes), 12)) > 0.02)
    return pd.DataFrame(values.round(4), genes, [f"s{n}" for n in range(12)])


@pytest.fixture
def lab(tmp_path, monkeypatch, expression):
    """An empty workspace, in a folder that holds the model, a medium and a matrix."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    shutil.copy(MODEL, "model.xml.gz")
    (tmp_path / "medium.txt").write_text("\n".join(MEDIUM))
    expression.to_csv("tpm.csv")
    return Project(tmp_path / "w")


FILES = {"model": "model.xml.gz", "medium": "medium.txt"}


def values_of(flux):
    return flux.values.fillna(np.inf).set_axis(flux.metabolites["model_id"])


@pytest.mark.parametrize("measured", [1, 0.7])
def test_capacities_equal_cobrapys(lab, plain, expression, measured, tmp_path):
    given = expression.sample(frac=measured, random_state=0)
    (tmp_path / "kcat.csv").write_text("Reaction;kcat\npfk;0,5\nGAPD;10\nCS;200\n")
    flux = lab.flux(given, scale="linear", kcat="kcat.csv", **FILES)
    found = values_of(flux)
    for sample in given:
        plain.cap(given[sample].to_dict(), {"PFK": 0.05, "CS": 20})
        np.testing.assert_allclose(found[sample], list(map(plain.capacity, found.index)), rtol=1e-6, atol=1e-9)
    status = flux.metabolites.set_index("model_id")["status"]
    assert status[["glc__D", "atp"]].tolist() == ["unbounded", "zero"] and (status == "usable").sum() > 5
    assert ("poor coverage" in flux.notes[0]) == (measured < 1) and f"{len(given)} of the 137 genes" in flux.notes[0]


def test_duplicates_are_proportional_to_a_usable_metabolite(lab):
    flux = lab.flux("tpm.csv", scale="linear", **FILES)
    relative = flux.values.div(flux.values.mean(axis=1), axis=0).set_axis(flux.metabolites["name"])
    duplicates, usable = (flux.metabolites.query(f"status == '{each}'") for each in ("duplicate", "usable"))
    assert len(duplicates) and set(duplicates["duplicate_of"]) <= set(usable["name"])
    np.testing.assert_allclose(relative.loc[duplicates["name"]], relative.loc[duplicates["duplicate_of"]], atol=1e-3)
    assert not relative.loc[usable["name"]].round(5).duplicated().any()


def test_a_matrix_keeps_every_sample_wherever_its_names_stand(lab, expression, tmp_path):
    expression.reset_index().iloc[:, ::-1].to_csv("reversed.csv", index=False)
    expected, found = (lab.flux(file, scale="linear", **FILES).values for file in ("tpm.csv", "reversed.csv"))
    pd.testing.assert_frame_equal(found[expected.columns], expected, rtol=1e-6)
    expression.assign(s2=["#DIV/0!", *expression["s2"][1:]]).to_csv("dirty.csv")
    with pytest.raises(InputError, match="'#DIV/0!' in column 's2'"):
        lab.flux("dirty.csv", scale="linear", **FILES)


def test_each_format_of_the_model_gives_the_same_values(lab, tmp_path):
    model, expected = cobra.io.read_sbml_model(str(MODEL)), values_of(lab.flux("tpm.csv", scale="linear", **FILES))
    cobra.io.save_matlab_model(model, "model.mat")
    (tmp_path / "MODEL.JSON.gz").write_bytes(gzip.compress(cobra.io.to_json(model).encode()))
    for name in ("model.mat", "MODEL.JSON.gz"):
        found = values_of(lab.flux("tpm.csv", scale="linear", model=name, medium="medium.txt"))
        pd.testing.assert_frame_equal(found.loc[expected.index], expected, rtol=1e-6)


def test_logarithms_are_converted_or_refused_and_counts_are_scaled(lab, expression):
    linear = expression + 1
    expected, logs = lab.flux(linear, scale="linear", **FILES).values, np.log2(linear)
    pd.testing.assert_frame_equal(lab.flux(logs, scale="log2", **FILES).values, expected, rtol=1e-6)
    pd.testing.assert_frame_equal(lab.flux(linear, scale="counts", **FILES).values, expected / linear.sum() * 1e6)
    with pytest.raises(InputError, match="as logarithms do"):
        lab.flux(logs, scale="linear", **FILES)
    with pytest.raises(InputError, match="do not say how abundant"):
        lab.flux(logs - logs.mean(), scale="log_ratio", **FILES)


def test_an_interrupted_job_goes_on_from_where_it_was_and_all_cores_give_the_same(lab, monkeypatch):
    monkeypatch.setattr(prediction, "_TARGETS_PER_PART", 8)
    expected = lab.flux("tpm.csv", scale="linear", **FILES).values
    lost, damaged, *kept = sorted((lab.path / ".cache").glob("**/_result_of/*/output.pkl"))
    times = [each.stat().st_mtime_ns for each in kept]
    lost.unlink()
    damaged.write_bytes(damaged.read_bytes()[:-8] + b"12345678")
    monkeypatch.delenv("LOKY_MAX_CPU_COUNT")
    assert lab.flux("tpm.csv", scale="linear", **FILES).values.equals(expected)
    assert kept and [each.stat().st_mtime_ns for each in kept] == times


@pytest.mark.parametrize("compound", ["akg", "r5p"])
def test_knockouts_equal_cobrapys(lab, plain, expression, compound):
    means = expression.mean(axis=1).to_dict()
    result = lab.knockout(compound, expression="tpm.csv", scale="linear", least_loss=1e-6, **FILES)
    plain.cap(means)
    whole, expected = plain.capacity(compound), {}
    for gene in plain.model.genes:
        plain.cap(means, lost=gene.id)
        if (loss := 1 - plain.capacity(compound) / whole) > 1e-6:
            expected[gene.name or gene.id] = loss
    assert len(expected) > 5 and dict(result.table[["symbol", "loss"]].to_numpy()) == pytest.approx(expected, abs=1e-6)


def test_one_genes_loss_equals_cobrapys_and_the_screen_of_each_metabolite(lab, plain):
    result, uniform = lab.knockout(gene="GAPA", **FILES), {gene.id: 1 for gene in plain.model.genes}
    assert len(result.table) > 5 and set(result.table["group"]) == {"uniform"}
    for row in result.table.itertuples():
        plain.cap(uniform, lost="b1779")
        assert row.capacity * (1 - row.loss) == pytest.approx(plain.capacity(row.symbol), abs=1e-5)
    both = result.table.head(2)
    assert lab.knockout(*both["name"], **FILES).shared.set_index("symbol")["loss"]["gapA"] == both["loss"].min()


def test_an_unmeasured_isozyme_may_stand_in_and_an_unmeasured_gene_may_be_needed(lab, expression):
    # pfkA (b3916) has the isozyme pfkB (b1723); gapA (b1779) has none.
    def losses(gene, given):
        return lab.knockout(gene=gene, expression=given, scale="linear", **FILES).table["loss"]

    scarce = expression.copy()
    scarce.loc[["b3916", "b1723"]] /= 100
    assert len(losses("pfkA", scarce)) and losses("pfkA", scarce.drop("b1723")).empty
    assert losses("gapA", expression.drop("b1779")).max() == 1


@pytest.mark.parametrize(
    ("arguments", "written", "message"),
    [
        ("flux tpm.csv", {}, "give its scale"),
        ("flux tpm.csv --scale linear", {"medium.txt": "exchange\nEX_h2o_e\n"}, "medium.txt: the medium is infeasible"),
        (
            "flux tpm.csv --scale linear",
            {"medium.txt": "exchange\nEX_h2o_e\nsugar\n"},
            "no exchange reaction for 'sugar'",
        ),
        ("knockout akg", {"medium.txt": "EX_glc_e\nEX_h2o_e\nEX_o2_e\n"}, "no exchange reaction for 'EX_glc_e'"),
        ("flux tpm.csv --scale linear", {"tpm.csv": "gene,a,b\nb1779,100,200\nX,1,2\n"}, "measures 1 of the 137 genes"),
        ("flux tpm.csv --scale linear", {"model.xml.gz": "<html></html>"}, "model.xml.gz: "),
        ("knockout akg --kcat k.csv", {"k.csv": "reaction,weight\nNOPE,1\n"}, "'NOPE' is not a reaction"),
        ("knockout akg --kcat k.csv", {"k.csv": "reaction,weight\nPFK,0\n"}, "'PFK' has no weight above zero"),
        ("knockout akg --kcat k.csv", {"k.csv": "reaction,weight\nPFK,1\npfk,2\n"}, "'PFK' is listed twice"),
        ("knockout Pyruvat", {}, "did you mean 'Pyruvate'?"),
        ("knockout --gene nope", {}, "has no gene that is known as 'nope'"),
        ("knockout D-Glucose", {}, "no gene limits it"),
        ("knockout atp_c", {}, "cannot be made on medium.txt"),
        ("knockout", {}, "Name either metabolites"),
    ],
)
def test_a_bad_request_gets_one_message(lab, tmp_path, arguments, written, message):
    for name, text in written.items():
        (tmp_path / name).write_text(text)
    command = ["-w", "w", *arguments.split(), "--model", "model.xml.gz", "--medium", "medium.txt"]
    result = CliRunner().invoke(main, command, catch_exceptions=False)
    assert result.exit_code == 1 and message in result.stderr and result.stderr.count("\n") == 1


def test_the_default_medium_and_model_say_when_they_do_not_apply(lab):
    with pytest.raises(InputError, match="give a medium of your own"):
        lab.knockout("akg", model="model.xml.gz")
    with pytest.raises(InputError, match="moda fetch human_gem"):
        lab.knockout("akg")


def test_on_recon3d_the_carnitine_genes_abolish_both_metabolites(lab, real_data):
    command = ["-w", "w", "knockout", "C00318", "palmitoylcarnitine", "--format", "json"]
    result = CliRunner().invoke(main, [*command, "--model", str(real_data / "models/recon3d/Recon3D.xml.gz")])
    found = {(row["metabolite"], row["symbol"]): row["loss"] for row in json.loads(result.stdout)}
    genes = ("BBOX1", "ALDH9A1", "TMLHE", "SHMT1")
    assert found == {(name, gene): 1 for name in ("L-Carnitine", "L-Palmitoylcarnitine") for gene in genes}
