"""Lists of the demo's genes, with and without directions, ranks and a background."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.sparse import csr_array

from moda_graph import InputError, Study
from moda_loaders.omics.lists import read_list
from moda_loaders.omics.study_file import MoleculeList
from moda_models.sets.listed import over_representation


@pytest.fixture
def tested(demo):
    return (
        demo.run.importance.query("omic == 'mrna'")
        .sort_values("log2_fold_change", ascending=False)
        .rename(columns={"feature": "gene"})
    )


def study(**settings):
    return Study(name="listed", lists={"mrna": settings})


def test_a_list_finds_the_planted_module_and_claims_nothing_of_the_rest(project, demo, tested, moda):
    top = tested.head(25)
    run = project.run(study(file=top[["gene", "log2_fold_change"]], background=tested[["gene"]]))
    best = run.communities.iloc[0]
    assert (best["grade"], best["direction"]) == ("finding", "up") and set(best["labels"]) <= demo.simulation.planted
    listed = set(top["gene"])
    assert set(run.effects["symbol"]) == set(run.scores.query("measured")["symbol"]) == listed
    assert set(run.communities["labels"].explode()) <= listed and run.hidden.empty and run.candidates.empty
    assert set(run.hubs.query("role != 'upstream'")["symbol"]) <= listed & demo.simulation.planted
    assert run.effects[["p_value", "fdr", "log2_fold_change"]].isna().all(axis=None)
    assert run.upstream["symbol"][0] == demo.simulation.cause
    assert "does not say whether it changed" in run.explain(tested["gene"].iloc[-1]).summary()
    assert "nan" not in run.explain(run.hubs["symbol"][0]).summary()
    assert (
        "hypergeometric test for each direction" in run.report().read_text() and "A list cannot show" in run.summary()
    )
    for command in ("hubs", "communities", "effects", "upstream", "hidden", "skill"):
        assert "nan" not in moda(command).stdout.split()
    assert run.export(project.path / "export", ["xlsx", "graphml", "methods"])


def test_without_a_background_nothing_is_a_finding(project, demo, tested):
    run = project.run(study(file=tested.head(25)[["gene"]]))
    assert run.communities["grade"][0] == "changed" and run.communities["direction"].isna().all()
    assert set(run.hubs["symbol"]) <= set(tested["gene"][:25]) and len(run.hubs) and run.effects.empty
    assert "has no background" in run.summary()


def test_a_whole_ranking_is_its_own_background(project, demo, tested):
    run = project.run(study(file=tested[["gene", "t"]]))
    assert run.record["lists"]["mrna"]["background"] == "itself"
    assert tuple(run.communities.iloc[0][["grade", "direction"]]) == ("finding", "up")
    assert "hidden" not in set(run.hubs["role"])


@pytest.mark.parametrize(
    ("text", "signs", "strengths"),
    [
        ("MYC\nTP53\n", None, None),
        ("Gene symbol\r\nTP53\r\n\r\nMYC\r\n", None, None),
        ("TP53, MYC\n", None, None),
        ("log2FC,gene\n-2.5,TP53\n1.5,MYC\n", [1, -1], [1.5, 2.5]),
        ("TP53\t-2.5\nMYC\t1.5\n", [1, -1], [1.5, 2.5]),
        ("TP53 -2.5\nMYC   1.5\n", [1, -1], [1.5, 2.5]),
        ('gene logFC\n"TP53" -2.5E0\n"MYC" +1.5\n', [1, -1], [1.5, 2.5]),
        ("gene;Fold change\nTP53;0,5\nMYC;4\n", [1, -1], [np.log(4), np.log(2)]),
        ("gene,padj\nTP53,0.01\nMYC,0.04\n", None, [-0.04, -0.01]),
        ("rank,gene\n1,TP53\n2,MYC\n", None, [-2, -1]),
        ("gene,change\nTP53,Down\nEGFR,ns\nMYC,Up-regulated\n", [1, -1], None),
        ("TP53 down\nMYC up\n".replace(" ", "\t"), [1, -1], None),
    ],
)
def test_a_list_is_read_as_people_write_it(tmp_path, text, signs, strengths):
    (tmp_path / "list.txt").write_text(text)
    entries = read_list(MoleculeList(file=tmp_path / "list.txt"), "mrna")
    assert entries.features["feature"].to_list() == ["MYC", "TP53"]
    for found, expected in ((entries.signs, signs), (entries.strengths, strengths)):
        assert found is None if expected is None else found.tolist() == pytest.approx(expected)


def test_a_comma_in_a_chemical_name_parts_nothing(tmp_path):
    names = ["1,5-anhydroglucitol", "L-Lactate", "N6,N6-dimethyllysine", "PC 34:1", "citric acid"]
    (tmp_path / "list.txt").write_text("\n".join(names))
    assert read_list(MoleculeList(file=tmp_path / "list.txt"), "metabolite").features["feature"].to_list() == names


def test_only_the_last_space_parts_a_name_from_its_score(tmp_path):
    (tmp_path / "list.txt").write_text("1,5-anhydroglucitol 0.2\nPC 34:1 1.5\ncitric acid -2.5\n")
    entries = read_list(MoleculeList(file=tmp_path / "list.txt"), "metabolite")
    assert entries.features["feature"].to_list() == ["1,5-anhydroglucitol", "PC 34:1", "citric acid"]
    assert (entries.signs * entries.strengths).tolist() == [0.2, 1.5, -2.5]
    (tmp_path / "list.txt").write_text("vitamin K 1\nvitamin K 2\n")
    assert read_list(MoleculeList(file=tmp_path / "list.txt"), "metabolite").strengths is None


def test_doubtful_lists_are_refused(project, tested):
    with pytest.raises(InputError, match="several columns could rank"):
        project.check(study(file=tested[["gene", "t", "p_value"]]))
    with pytest.raises(InputError, match="holds only 5 of the 25"):
        project.check(study(file=tested.head(25)[["gene"]], background=tested[20:][["gene"]]))
    with pytest.raises(InputError, match="its whole background"):
        project.check(study(file=tested[["gene"]], background=tested[["gene"]]))


def test_over_representation_is_fishers_exact_test():
    statistics, members = np.zeros(200), np.zeros((2, 200))
    statistics[:20], statistics[20:30] = 1, -1
    members[0, [*range(6), *range(100, 110)]] = members[1, [*range(25, 30), *range(100, 103)]] = 1
    up, down = over_representation(csr_array(members), statistics)
    assert stats.norm.sf(up) == pytest.approx(stats.fisher_exact([[6, 10], [14, 170]], "greater").pvalue)
    assert stats.norm.cdf(down) == pytest.approx(stats.fisher_exact([[5, 3], [5, 187]], "greater").pvalue)


def test_init_knows_a_list(moda, project, tested, tmp_path):
    tested.head(25)[["gene", "t"]].to_csv(tmp_path / "top.rnk", sep="\t", header=False, index=False)
    moda("init", tmp_path / "top.rnk", "-o", tmp_path / "top.toml")
    assert project.check(tmp_path / "top.toml").omics[["omic", "mapped"]].to_numpy().tolist() == [["mrna", 25]]


def test_a_background_may_leave_out_the_whole_list(project, tested):
    """As when a table was split into what changed and what did not."""
    top, rest = tested.head(25)[["gene"]], tested[25:][["gene"]]
    apart, together = (project.check(study(file=top, background=each)) for each in (rest, tested[["gene"]]))
    assert apart.notes == together.notes
    pd.testing.assert_frame_equal(apart.omics, together.omics)
