"""Covariation in a run, from the study's files to the command."""

import io
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from moda_graph import Project, Study
from moda_graph.cli import main
from moda_graph.demo.simulation import simulate
from moda_graph.pipeline.sets.covariation import _pairs
from moda_graph.pipeline.stages import analyse, repeat
from moda_graph.results.catalogue import PER_SAMPLE, is_private

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Both planted metabolites rise with the planted genes, and one of them follows one gene from sample to sample.
    The first five patients have no metabolites."""
    folder = tmp_path_factory.mktemp("covariation")
    simulation, rng = simulate(folder, rna_only=True), np.random.default_rng(0)
    samples, mrna = (
        pd.read_csv(folder / "samples.tsv", sep="\t"),
        pd.read_csv(folder / "mrna.tsv", sep="\t", index_col=0),
    )
    names = pd.Index([f"C{90001 + n}" for n in range(120)], name="metabolite")
    metabolites = pd.DataFrame(rng.normal(10, 1, (120, 60)), names, mrna.columns)
    follower, bystander = sorted(simulation.planted.intersection(names))
    gene = min(simulation.planted.intersection(mrna.index))
    mrna.loc[gene] += (own := rng.normal(0, 3, 60))
    metabolites.loc[follower] += own
    metabolites.loc[[follower, bystander]] += 3 * (samples["group"] == "disease").to_numpy()

    pair = pd.DataFrame({"gene": mrna.loc[gene], "metabolite": metabolites.loc[follower]})[10:]
    pair -= pair.groupby(samples["group"].to_numpy()[10:]).transform("mean")
    expected = pair.corr("spearman").iloc[0, 1]

    def study(metabolites):
        return Study(
            name="both",
            samples={"file": samples, "pair": "patient", "contrasts": [["disease", "healthy"]]},
            omics={"mrna": {"file": mrna, "scale": "log2"}, "metabolite": {"file": metabolites, "scale": "log2"}},
        )

    with Project(folder / "workspace") as project:
        project.build(simulation.graph_file)
        run = project.run(study(metabolites.iloc[:, :9:-1]))
        apart = analyse(study(metabolites.iloc[:, :14]), project.store, until="score")
        files = project.store.read_run("both")
        again = repeat(files.copy(), "detect", project.store, {"clique_size": 5, "permutations": 100})
        return SimpleNamespace(
            run=run,
            files=files,
            again=again,
            apart=apart,
            path=project.path,
            gene=gene,
            follower=follower,
            expected=expected,
        )


def test_only_the_planted_pair_varies_together(made):
    table = made.run.covariation
    found = table[table["fdr"] <= 0.05].drop_duplicates(["gene_id", "metabolite_id"])
    assert len(table) > 20 and found["gene"].tolist() == [made.gene]
    best = found.iloc[0]
    assert best["metabolite_id"].endswith(made.follower) and best["metabolite"].startswith("simulated metabolite")
    assert best["correlation"] == pytest.approx(made.expected, abs=0.1)
    assert (best["patients"], best["omic"]) == (25, "mrna")


def test_it_follows_the_communities_when_they_are_found_again(made):
    assert made.again.table("communities")["members"].tolist() != made.run.communities["members"].tolist()
    for files in (made.files, made.again):
        rows = files.table("covariation").merge(files.table("communities"), on=["community", "name"])
        assert len(rows) == len(files.table("covariation")) > 0
        assert all(row.metabolite_id in row.members for row in rows.itertuples())


def test_a_community_of_metabolites_is_paired_with_their_enzymes():
    communities = pd.DataFrame({"community": [1, 2, 3], "members": [["g1", "g2", "m1"], ["m1", "m2", "m9"], ["g1"]]})
    enzymes = pd.DataFrame({"gene_id": ["g1", "g3", "g3", "g9"], "metabolite_id": ["m1", "m1", "m3", "m2"]})
    pairs = _pairs(communities, enzymes, ["g1", "g2", "g3"], ["m1", "m2", "m3"])
    assert sorted(pairs[["community", "gene_id", "metabolite_id", "acts_on"]].to_numpy().tolist()) == [
        [1, "g1", "m1", True],
        [1, "g2", "m1", False],
        [2, "g1", "m1", True],
        [2, "g3", "m1", True],
    ]


def test_values_are_kept_only_in_private_and_for_enough_patients(made):
    assert is_private(PER_SAMPLE) and any(name.startswith("shared.") for name in made.files.arrays("samples"))
    assert not any(name.startswith("shared.") for name in made.apart.arrays("samples"))


def test_the_command(made):
    def invoke(*arguments):
        return CliRunner().invoke(main, ["-w", str(made.path), "covariation", *arguments], catch_exceptions=False)

    shown = invoke()
    assert made.gene in shown.stdout and shown.stderr.startswith("1 of ") and "may be chance" in shown.stderr
    listed = invoke("--run", "both", "--contrast", "Disease vs healthy", "--format", "tsv").stdout
    assert pd.read_csv(io.StringIO(listed), sep="\t").shape == made.run.covariation.shape
    assert "has no contrast 'other'" in invoke("--contrast", "other").stderr


def test_a_study_of_one_omic_has_none(demo, moda):
    assert demo.run.covariation.empty and "covariation.tsv" not in demo.run.record["files"]
    assert "No omics share patients" in moda("covariation").stderr
