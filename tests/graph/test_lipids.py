"""Lipid species measure their class's molecule together, and are tested as sets one by one."""

import numpy as np
import pandas as pd
import pytest
from source_files import tsv
from writing import EDGE_HEADER, graph_file, mapping_of

from moda_graph import Project, Study
from moda_graph.pipeline.mapping import map_mixed, resolver_for
from moda_graph.pipeline.stages import analyse
from moda_loaders.omics.lipid_classes import NO_CLASS_MOLECULE
from moda_models.importance.effects import molecule_effects

CLASSES = {"C00157": "Phosphatidylcholine", "C00350": "Phosphatidylethanolamine", "C00422": "Triacylglycerol"}
OTHERS = {"C05212": "Ether choline lipid", "C00249": "Hexadecanoic acid"}
SPECIES = [f"{head} {carbons + 2 * step}:{bonds}" for head, carbons in (("PC", 30), ("PE", 30), ("TG", 46), ("PI", 30)) for step in range(5) for bonds in (0, 1, 4)]  # fmt: skip


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lipids")
    files = {
        "kegg/list": tsv(*(CLASSES | OTHERS).items()),
        "xrefs/table": tsv(("hmdb_id", "name"), ("HMDB0000564", "PC(16:0/16:0)")),
        "edges/list": tsv(EDGE_HEADER, *(("AAA", each, "gene", "metabolite", "acts_on") for each in CLASSES | OTHERS)),
    }
    with Project(folder / "workspace") as project:
        project.build(graph_file(folder, files))
        yield project.store


def test_one_extreme_species_does_not_speak_for_its_class_and_a_class_that_rose_is_found(store):
    samples = pd.DataFrame({"sample": [f"S{n:02}" for n in range(24)], "group": ["ill", "well"] * 12})
    rise = [10 if name == "PC 34:1" else 2 if name.startswith("TG") else 0 for name in SPECIES]
    values = np.random.default_rng(0).normal(10, 1, (len(SPECIES), 24)) + np.outer(rise, samples["group"] == "ill")
    table = pd.DataFrame({"name": SPECIES} | dict(zip(samples["sample"], values.T, strict=True)))
    omics = {"metabolite": {"file": table, "scale": "log2", "normalise": "none"}}
    study = Study(name="lipids", samples={"file": samples, "contrasts": [["ill", "well"]]}, omics=omics)
    run = analyse(study, store, until="score")

    effects = run.table("effects").set_index("name")
    assert effects["differential"].to_dict() == {name: name == "Triacylglycerol" for name in CLASSES.values()}
    assert effects.loc["Phosphatidylcholine", "p_value"] > 0.5 and set(effects["features"]) == {15}
    assert effects.loc["Triacylglycerol", "log2_fold_change"] == pytest.approx(2, abs=0.6)
    (found,) = run.table("processes").query("grade == 'finding' and source == 'metabolite: lipid class'").itertuples()
    assert (found.name, found.direction, found.measured) == ("Triacylglycerols", "up", 15)
    tested = set(run.table("process_tests")["name"])
    assert {"Phosphatidylinositols", "Phosphatidylcholines, saturated", "Lipids, chains over C18"} <= tested


@pytest.mark.parametrize(
    ("t", "feature", "p_value"),
    [([9, 3, -1], 1, 0.002 * 3 / 2), ([-9, -8, -7, 6], 2, 0.003 * 4 / 3), ([9, 8, -7, -6], 3, 1), ([9], 0, 1)],
)
def test_a_class_has_the_test_of_the_species_that_completes_a_majority(t, feature, p_value):
    positions = np.arange(len(t))
    tests = pd.DataFrame({"position": positions, "feature": positions, "t": t, "log2_fold_change": t})
    tests = tests.assign(omic="metabolite", contrast="a", p_value=(positions + 1) / 1000, fdr=0.01, differential=True)
    (effect,) = molecule_effects(tests, tests[["omic", "position"]].assign(id="x", is_class=True), 0.05).itertuples()
    assert (effect.feature, effect.p_value, effect.differential) == (feature, pytest.approx(p_value), p_value < 1)


def test_a_species_keeps_its_own_molecule_and_takes_no_other_class_s_id(store):
    names = ["FA 16:0", "PC(16:0/16:0)", "PC O-34:1", "PC 34:1;O", "PC 36:1", "PC 38:1"]
    columns = {"name": names, "KEGG": ["", "", "C00157", "C00157", "", ""]}
    mapping = mapping_of(resolver_for(store), columns, "metabolite", map={"PC 36:1": "", "PC 38:1": "C00249"})
    assert mapping["name"].fillna(mapping["reason"]).groupby(mapping["position"]).agg(list).tolist() == [
        ["Palmitate"],
        ["PC(16:0/16:0)", "Phosphatidylcholine"],
        ["Ether choline lipid"],
        [NO_CLASS_MOLECULE],
        ["left out by the study file"],
        ["Palmitate"],
    ]


def test_a_list_gives_each_lipid_one_molecule(store):
    mapping = map_mixed(resolver_for(store), ["PC 34:1", "PC(16:0/16:0)", "AAA"])
    assert mapping["name"].tolist() == ["Phosphatidylcholine", "PC(16:0/16:0)", "AAA"]
    assert mapping["is_class"].tolist() == [True, False, False]
