"""Causes, in a simulated study where one factor rose, one miRNA fell and one enzyme failed, none changing itself."""

import json
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from moda_graph import AnalysisError, InputError, Project, Study
from moda_graph.cli import main
from moda_graph.pipeline import stages

pytestmark = pytest.mark.slow
GENES = pd.Index([f"GEN{number}" for number in range(1, 901)], name="gene")
METABOLITES = pd.Index([f"C{90001 + number}" for number in range(240)], name="kegg")
MIRNAS = [f"hsa-miR-{number}-5p" for number in range(101, 121)]
FACTORS, ENZYMES = GENES[:30], GENES[30:60]
RAISED, REPRESSED, RELEASED, PILED_UP = GENES[100:125], GENES[125:140], GENES[200:240], METABOLITES[:4]
CAUSES = {"factor": ("GEN1", "up"), "mirna": (MIRNAS[0], "down"), "enzyme": ("GEN31", "down")}
IS_CASE = np.arange(30) >= 15


def edges(rng):
    """Source, target, their types, relation, sign and paper."""
    regulons = {
        factor: dict(zip(rng.choice(GENES[60:], 40), rng.choice([1, -1], 40), strict=True)) for factor in FACTORS
    }
    regulons["GEN1"] = dict.fromkeys(RAISED, 1) | dict.fromkeys(REPRESSED, -1)
    for factor, targets in regulons.items():
        yield from ((factor, each, "protein", "protein", "regulates", sign, 1234) for each, sign in targets.items())
    for mirna in MIRNAS:
        targets = RELEASED if mirna == MIRNAS[0] else rng.choice(GENES[60:], 40)
        yield from ((mirna, each, "mirna", "protein", "targets", None, None) for each in targets)
    for enzyme, own in zip(ENZYMES, METABOLITES.to_numpy().reshape(30, 8), strict=True):
        yield from ((enzyme, each, "protein", "metabolite", "acts_on", None, None) for each in own)
        yield from ((own[n], own[n + 4], "metabolite", "metabolite", "converts_to", None, None) for n in range(4))
    for module in GENES[100:].to_numpy().reshape(-1, 20):
        pairs = (rng.choice(module, 2, replace=False) for _ in range(150))
        yield from ((*pair, "protein", "protein", "interacts_with", None, None) for pair in pairs)


def study_of(genes, metabolites, is_case=IS_CASE):
    samples = pd.DataFrame({"sample": genes.columns, "group": np.where(is_case, "case", "control")})
    return Study(
        name="causes",
        samples={"file": samples, "contrasts": [["case", "control"]]},
        omics={"mrna": {"file": genes, "scale": "log2"}, "metabolite": {"file": metabolites, "scale": "log2"}},
        model={"epochs": 1},
    )


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("upstream")
    genes = {"hgnc_id": [f"HGNC:{n + 1}" for n in range(len(GENES))], "symbol": GENES, "name": "a gene"}
    pd.DataFrame(genes).assign(locus_type="gene with protein product").to_csv(folder / "genes.tsv", sep="\t")
    named = (f"ID=MIMAT{number + 1:07};Alias=MIMAT{number + 1:07};Name={name}" for number, name in enumerate(MIRNAS))
    (folder / "hsa.gff3").write_text(
        "##gff-version 3\n" + "".join(f"chr1\t.\tmiRNA\t1\t22\t.\t+\t.\t{each};Derives_from=MI1\n" for each in named)
    )
    columns = ["source", "target", "source_type", "target_type", "relation", "sign", "pubmed"]
    pd.DataFrame(edges(rng), columns=columns, dtype=object).to_csv(folder / "edges.csv", index=False)
    (folder / "graph.toml").write_text(
        'sources.hgnc = "genes.tsv"\nsources.mirbase = "hsa.gff3"\nedge_lists.invented = "edges.csv"\n'
    )
    genes, metabolites = (
        pd.DataFrame(rng.normal(10, 2, (len(each), 1)) + rng.normal(0, 0.5, (len(each), 30)), each).add_prefix("S")
        for each in (GENES, METABOLITES)
    )
    genes.loc[[*RAISED, *RELEASED]] += 1.2 * IS_CASE
    genes.loc[REPRESSED] -= 1.2 * IS_CASE
    metabolites.loc[PILED_UP] += 2.0 * IS_CASE
    metabolites.loc[METABOLITES[4:8]] -= 2.0 * IS_CASE
    with Project(folder / "workspace") as project:
        project.build(folder / "graph.toml")
        run = project.run(study_of(genes, metabolites))
        changes = run.effects.query("omic == 'mrna'").set_index("symbol")[["t"]].rename(columns={"t": "ours"})
        yield SimpleNamespace(project=project, run=run, genes=genes, metabolites=metabolites, changes=changes)


def invoke(world, *arguments):
    return CliRunner().invoke(main, ["-w", str(world.project.path), "upstream", *map(str, arguments)])


def test_each_true_cause_is_first_and_alone_a_finding(world):
    found = world.run.upstream.query("grade == 'finding'")
    assert {row.role: (row.symbol, row.direction) for row in found.itertuples()} == CAUSES
    assert found["rank"].tolist() == [1, 1, 1] and (found["fdr"].dropna() > 0.05).all()
    assert set(found.set_index("role")["targets"]["factor"]) <= {*RAISED, *REPRESSED}


def test_causes_are_hubs_joined_to_the_communities_that_they_explain(world):
    run, hubs = world.run, world.run.hubs.query("role == 'upstream'").set_index("symbol")
    assert hubs["direction"].to_dict() == dict(CAUSES.values())
    labels = run.communities.set_index("community")["labels"]
    assert set(labels[hubs.loc["GEN1", "community"]]) & {*RAISED, *REPRESSED}
    assert set(labels[hubs.loc[MIRNAS[0], "community"]]) & set(RELEASED)
    assert run.record["results"]["upstream_hubs"] == 3 and not hubs.loc[MIRNAS[0], "measured"]
    assert run.record["results"]["hidden_hubs"] == 0 and run.hubs["id"].is_unique


def test_an_explanation_gives_each_targets_sign_source_and_paper(world):
    explanation = world.run.explain("gen1")
    paths = explanation.targets.set_index("target")
    assert len(paths) == 10 and "more active, rank 1; a finding" in explanation.summary()
    for target, row in paths.iterrows():
        assert (row["effect"], row["direction"]) == (("activates", "up") if target in RAISED else ("represses", "down"))
        assert (row["path"], row["sources"], row["pubmed"]) == (f"GEN1 -[REGULATES]-> {target}", ["invented"], [1234])
    effects = world.run.explain("GEN31").targets.groupby("direction")["effect"].unique().map(list)
    assert effects.to_dict() == {"down": ["raises"], "up": ["lowers"]}


def test_shuffled_groups_rarely_give_a_graded_cause(world):
    graded = 0
    for seed in range(8):
        # Each group gets as many true cases as controls.
        rng, is_case = np.random.default_rng(seed), np.zeros(30, bool)
        is_case[[*rng.choice(15, 7, replace=False), *(15 + rng.choice(15, 7, replace=False))]] = True
        run = stages.analyse(study_of(world.genes, world.metabolites, is_case), world.project.store, until="score")
        graded += run.table("upstream")["grade"].isin(["finding", "changed"]).any()
    assert graded <= 1


def test_signatures_rank_as_a_run_does_whatever_their_sign_scale_or_file(world, tmp_path):
    table = world.changes.assign(turned=-100 * world.changes["ours"])
    found = world.project.upstream(table, omic="mrna")
    ours, turned = (found[found["signature"] == name].set_index("symbol") for name in table)
    in_run = world.run.upstream.query("role != 'enzyme'").set_index("symbol")
    assert ours["rank"].to_dict() == in_run["rank"].to_dict() == turned["rank"].to_dict()
    assert (ours["direction"] != turned["direction"].reindex(ours.index)).all()
    assert set(ours.query("grade == 'finding'").index) == {"GEN1", MIRNAS[0]}
    table.T.to_csv(tmp_path / "turned round.csv", sep=";")
    rows = json.loads(invoke(world, tmp_path / "turned round.csv", "--contrast", "OURS", "--format", "json").stdout)
    assert {row["symbol"]: row["rank"] for row in rows} == ours["rank"].to_dict()


def test_signatures_need_no_pytorch(world, tmp_path):
    world.changes.to_csv(tmp_path / "changes.csv")
    program = "import sys, moda_graph; moda_graph.Project(sys.argv[1]).upstream(sys.argv[2]); print(sys.modules.keys())"
    arguments = [sys.executable, "-c", program, world.project.path, tmp_path / "changes.csv"]
    modules = subprocess.run(arguments, capture_output=True, text=True, check=True).stdout
    assert "'moda_graph.pipeline.upstream.many'" in modules and "'torch'" not in modules


@pytest.mark.parametrize(
    ("change", "omic", "error", "message"),
    [
        (lambda table: table.abs(), "mrna", InputError, "nothing falls in 'ours'"),
        (lambda table: table, "metabolite", InputError, "none of its features"),
        (lambda table: table, "mirna", InputError, "must be mrna, protein or metabolite"),
        (lambda table: table[["ours", "ours"]], "mrna", InputError, "several columns are headed 'ours'"),
        (lambda table: table.head(1), "mrna", AnalysisError, "no cause in the graph has enough targets"),
        (lambda table: table.head(0), "mrna", InputError, "no rows"),
    ],
)
def test_a_table_that_cannot_show_causes_is_refused(world, change, omic, error, message):
    with pytest.raises(error, match=message):
        world.project.upstream(change(world.changes), omic=omic)


def test_the_command_lists_the_best_of_each_role_within_a_hundred_columns(world):
    lines = invoke(world).stdout.splitlines()
    assert max(map(len, lines)) <= 100 and len(lines) == 2 + 3 * 10
    assert [line.split()[2] for line in lines[2::10]] == [CAUSES[role][0] for role in sorted(CAUSES)]
