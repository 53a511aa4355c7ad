"""Enzymes as causes, on a small graph of invented reactions."""

from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from source_files import tsv
from writing import EDGE_HEADER, graph_file

from moda_graph import Project
from moda_graph.pipeline.snapshot import snapshot_of
from moda_graph.pipeline.upstream.enzymes import RULES, has_side, judge, route
from moda_graph.pipeline.upstream.metabolism import read_metabolism
from moda_graph.pipeline.upstream.reporters import keys_of, reported
from moda_graph.pipeline.upstream.signatures import Signatures
from moda_loaders.omics.signatures import read_signatures
from moda_models.upstream.reactions import effects_on_metabolites

FILLERS = [f"filler{letter}" for letter in "abcdefghijkl"]
# Each gene's metabolites: -1 for a substrate, 1 for a product.
ACTS_ON = {
    "OXIDISE": {"Isovaleryl-CoA": -1, "3-Methylcrotonyl-CoA": 1},
    "MAKE": {"Ketoleucine": -1, "Isovaleryl-CoA": 1},
    "HELP": {"Riboflavin": -1},
    "SPLIT": {"Agmatine": -1, "Urea": 1},
    "TWIN": {"Agmatine": -1, "Urea": 1},
    "ANY": {"Agmatine": -1} | dict.fromkeys(FILLERS, -1),
    "CARRY": {"Cadaverine": None, "Lanthionine": None},
    "UNSIGNED": {"Thymidine": None, "Thymine": None},
    "ESTERIFY": {"Cholesterol": -1, "Cholesterol ester": None},
}
CONVERSIONS = [("Thymidine", "Thymine"), ("Arcaine", "Agmatine")]
CONVERSIONS += [("Cholesterol", "Cholesterol ester"), ("Cholesterol ester", "Cholesterol")]
NAMES = sorted({*(name for each in ACTS_ON.values() for name in each), "Isovalerylcarnitine", "Arcaine"})
NAMES += ["Fucitol"]
KEGG = {name: f"C{90001 + number}" for number, name in enumerate(NAMES)}


def snapshot_with(folder, edges):
    symbols = [*ACTS_ON, "NUMBERED"]
    genes = [
        (f"HGNC:{number + 1}", symbol, "a gene", "gene with protein product", "2.7.1.1" * (symbol == "NUMBERED"))
        for number, symbol in enumerate(symbols)
    ]
    files = {
        "hgnc/genes.txt": tsv(("hgnc_id", "symbol", "name", "locus_type", "enzyme_id"), *genes),
        "xrefs/names.tsv": tsv(("name", "kegg_id"), *KEGG.items()),
        "edges/edges.tsv": tsv(
            (*EDGE_HEADER, "sign"), ("HELP", "OXIDISE", "protein", "protein", "interacts_with", ""), *edges
        ),
    }
    project = Project(folder / "workspace", neo4j="")
    project.build(graph_file(folder, files))
    return snapshot_of(project.store)


@pytest.fixture(scope="module")
def snapshot(tmp_path_factory):
    edges = [("2.7.1.1", KEGG["Fucitol"], "enzyme", "metabolite", "acts_on", "")]
    edges += [(KEGG[a], KEGG[b], "metabolite", "metabolite", "converts_to", "") for a, b in CONVERSIONS]
    for gene, signs in ACTS_ON.items():
        edges += [(gene, KEGG[name], "protein", "metabolite", "acts_on", sign or "") for name, sign in signs.items()]
    snapshot = snapshot_with(tmp_path_factory.mktemp("enzymes"), edges)
    yield snapshot
    snapshot.store.close()


def judged(snapshot, rules=RULES, **signatures):
    """Activity and evidence by gene and signature, and the targets by gene and metabolite."""
    mapping, values = read_signatures(pd.DataFrame(signatures), "metabolite", snapshot.resolver)
    found = judge(snapshot, Signatures.of(snapshot, "metabolite", mapping, values), rules)
    genes = snapshot.labels[found.nodes]
    activity, evidence = (pd.DataFrame(each, genes, list(signatures)) for each in (found.activity, found.evidence))
    return activity, evidence, pd.DataFrame(found.targets.toarray(), genes, snapshot.labels)


@pytest.mark.parametrize(
    ("name", "parent", "is_reporter"),
    [
        ("Isovalerylcarnitine (C5)", "Isovaleryl-CoA", True),
        ("O-Propionyl-L-carnitine", "Propanoyl-CoA", True),
        ("oleoylcarnitine", "Oleoyl Coenzyme A", True),
        ("N-octanoylglycine", "Octanoyl-CoA", True),
        ("tigloylglycine*", "Tiglyl-CoA", True),
        ("Glutaric acid", "Glutaryl-CoA", True),
        ("beta-hydroxyisovalerate", "3-Hydroxyisovaleryl-CoA", True),
        ("hydroxybutyrylcarnitine", "(S)-3-Hydroxybutanoyl-CoA", True),
        ("cis-4-decenoyl carnitine", "(4Z)-Decenoyl-CoA", True),
        ("N-acetylphenylalanine", "L-Phenylalanine", True),
        ("gamma-glutamylmethionine", "L-Methionine", True),
        ("alpha-hydroxyisovalerate", "2-Ketoisovaleric acid", True),
        ("phenyllactate (PLA)", "Phenylpyruvate", True),
        ("isobutyrylcarnitine", "Butanoyl-CoA", False),
        ("2-hydroxybutyrylcarnitine", "3-Hydroxybutanoyl-CoA", False),
        ("octenoylcarnitine", "Octanoyl-CoA", False),
        ("N-acetylalanine", "D-Alanine", False),
    ],
)
def test_a_name_tells_what_it_reports_on(name, parent, is_reporter):
    reporters, known = (keys_of(pl.DataFrame({"name": [each]})) for each in (name, parent))
    assert reported(reporters, known, has_enzymes=pl.lit(value=False)).height == is_reporter


@pytest.mark.parametrize("reporter", ["Isovalerylcarnitine", "isovalerylglycine (C5)"])
def test_a_reporter_speaks_for_its_acyl_coa_even_if_the_graph_lacks_it(snapshot, reporter):
    activity, evidence, targets = judged(snapshot, patient={reporter: 8.0, "Cadaverine": 0.5})
    assert evidence["patient"].idxmax() == "OXIDISE"
    assert activity["patient"][["OXIDISE", "MAKE", "HELP"]].tolist() == pytest.approx([-8, 8, -8])
    assert (targets.loc["OXIDISE", "Isovalerylcarnitine"] < 0) == (reporter in NAMES)


def test_substrates_and_products_must_move_apart(snapshot):
    activity, evidence, _ = judged(
        snapshot,
        blocked={"Agmatine": 5.0, "Urea": -5, "Thymidine": 4, "Thymine": -4},
        raised={"Agmatine": -5.0, "Urea": 5, "Thymidine": -4, "Thymine": 4},
        together={"Agmatine": 5.0, "Urea": 5},
    )
    # The sides of UNSIGNED follow from the conversion between its metabolites.
    assert activity.loc[["SPLIT", "UNSIGNED"], ["blocked", "raised"]].to_numpy() == pytest.approx(
        np.array([[-5, 5], [-4, 4]])
    )
    blocked, raised, together = evidence.loc["SPLIT"]
    assert blocked == pytest.approx(raised) and together < blocked / 3


def test_what_is_transported_may_move_either_way(snapshot):
    _, evidence, _ = judged(
        snapshot, together={"Cadaverine": 5.0, "Lanthionine": 5}, apart={"Cadaverine": 5.0, "Lanthionine": -5}
    )
    assert evidence.loc["CARRY", "apart"] == pytest.approx(evidence.loc["CARRY", "together"])


def test_a_specific_gene_beats_a_promiscuous_one_and_explains_it_away(snapshot):
    patient = {"Agmatine": 6.0} | dict.fromkeys(FILLERS, 0.0)
    alone, together = (judged(snapshot, replace(RULES, explaining_away=each), p=patient)[1]["p"] for each in (0, 1))
    assert together["SPLIT"] == together["TWIN"] == alone["SPLIT"] > 2 * alone["ANY"]
    assert together["ANY"] < alone["ANY"]


def test_an_absurd_z_score_counts_for_little_more_than_a_large_one(snapshot):
    _, evidence, _ = judged(snapshot, large={"Urea": -20.0}, absurd={"Urea": -2000.0})
    assert 1 < evidence.loc["SPLIT", "absurd"] / evidence.loc["SPLIT", "large"] < 4


def test_a_gene_is_judged_only_where_a_metabolite_near_it_has_a_value(snapshot):
    activity, evidence, targets = judged(snapshot, one={"Urea": 3.0}, other={"Cadaverine": 3.0})
    assert {name: set(each.dropna().index) for name, each in evidence.items()} == {
        "one": {"SPLIT", "TWIN"},
        "other": {"CARRY"},
    }
    assert activity.isna().equals(evidence.isna()) and set(targets.columns[targets.any()]) == {"Urea", "Cadaverine"}
    assert judged(snapshot, nothing={"unheard of": 3.0})[1].isna().all(axis=None)


def test_a_gene_that_is_hardly_expressed_counts_for_less(snapshot):
    metabolism = read_metabolism(snapshot.store)
    genes = list(snapshot.labels[metabolism.genes])
    levels = np.array([{"SPLIT": 8, "TWIN": 2}.get(each, np.nan) for each in genes])
    weights = abs(effects_on_metabolites(metabolism.reactions._replace(expression=levels), RULES).directed).sum(axis=1)
    assert weights[genes.index("SPLIT")] == pytest.approx(4 * weights[genes.index("TWIN")]) and weights.max() > 0


@pytest.mark.parametrize(
    "expected",
    [
        ["SPLIT", "Urea"],
        ["SPLIT", "Agmatine", "Arcaine"],
        ["NUMBERED", "2.7.1.1", "Fucitol"],
        ["OXIDISE", "Isovaleryl-CoA", "Isovalerylcarnitine"],
        ["HELP", "OXIDISE", "Isovaleryl-CoA", "Isovalerylcarnitine"],
    ],
)
def test_a_route_leads_from_a_gene_to_its_target(snapshot, expected):
    gene, target = (list(snapshot.labels).index(each) for each in (expected[0], expected[-1]))
    assert list(snapshot.labels[route(snapshot, gene, target)]) == expected
    assert route(snapshot, gene, list(snapshot.labels).index("Cadaverine")) == []


def test_a_graph_without_enzymes_has_no_causes(tmp_path):
    snapshot = snapshot_with(
        tmp_path, [(KEGG["Thymidine"], KEGG["Thymine"], "metabolite", "metabolite", "converts_to", "")]
    )
    activity, evidence, targets = judged(snapshot, patient={"Thymidine": 5.0, "isovalerylglycine": 3})
    snapshot.store.close()
    assert activity.shape == evidence.shape == (0, 1) and targets.empty


def test_what_a_known_substrate_reversibly_becomes_is_a_product(snapshot):
    activity, _, targets = judged(snapshot, patient={"Cholesterol ester": 6.0, "Urea": 0.1})
    assert targets.loc["ESTERIFY", "Cholesterol ester"] > 0
    assert activity.loc["ESTERIFY", "patient"] > 0


@pytest.mark.parametrize(
    ("gene", "metabolite", "is_known"),
    [("CARRY", "Cadaverine", False), ("ESTERIFY", "Cholesterol ester", True), ("HELP", "Isovalerylcarnitine", True)],
)
def test_a_side_is_claimed_only_where_it_is_known(snapshot, gene, metabolite, is_known):
    nodes = route(snapshot, *(list(snapshot.labels).index(each) for each in (gene, metabolite)))
    assert has_side(snapshot, nodes) == is_known
