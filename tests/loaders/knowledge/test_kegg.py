import json

import pytest
from source_files import KGML, packed, tsv
from writing import build, links_of

from moda_loaders.errors import InputError


def test_a_map_gives_direct_relations_and_human_reactions(tmp_path):
    graph = build(tmp_path, {"kegg/maps.tar.gz": packed({"kgml/hsa00310.xml": KGML})})
    assert {link for link in links_of(graph, "kegg", "sign") if link[1] != "IN_PATHWAY"} == {
        *((a, "SIGNALS_TO", b, -1) for a in ("AAA", "BBB") for b in ("CCC", "C11orf87")),
        ("CCC", "REGULATES", "C11orf87", 1),
        ("CCC", "INTERACTS_WITH", "C11orf87", None),
        ("CCC", "ACTS_ON", "C01181", -1),
        ("CCC", "ACTS_ON", "C00487", 1),
        ("C01181", "CONVERTS_TO", "C00487", None),
    }


def test_a_reversible_reaction_has_no_sides(tmp_path):
    graph = build(tmp_path, {"kegg/hsa00310.xml": KGML.replace("irreversible", "reversible")})
    assert {sign for _, relation, _, sign in links_of(graph, "kegg", "sign") if relation == "ACTS_ON"} == {None}


def test_tables_are_told_by_their_prefixes_and_reach_human_reactions_only(tmp_path):
    leaves = [{"name": "00310  Lysine degradation"}]
    classes = {
        "name": "br08901",
        "children": [{"name": "Metabolism", "children": [{"name": "Amino acids", "children": leaves}]}],
    }
    files = {
        "a": tsv(
            ("cpd:C00001", "H2O; Water"),
            ("cpd:C00020", "5'-AMP"),
            ("cpd:C00318", "L-Carnitine"),
            ("cpd:C09999", "Plant"),
        ),
        "b": tsv(("rn:R1", "ec:1.14.11.1"), ("rn:R2", "ec:4.1.1.39"), ("rn:R3", "ec:3.3.3.3"), ("rn:R2", "ec:1.1.1.-")),
        "c": tsv(("rn:R1", "cpd:C00318"), ("rn:R1", "cpd:C00001"), ("rn:R2", "cpd:C09999"), ("rn:R3", "cpd:C00020")),
        "d": tsv(("hsa:103", "ec:3.3.3.3"), ("hsa:103", "ec:1.1.1.-")),
        "e": tsv(
            ("path:hsa00310", "Lysine degradation - Homo sapiens (human)"), ("path:hsa01100", "Metabolic pathways")
        ),
        "f": tsv(("path:map00310", "cpd:C00318"), ("path:map00710", "cpd:C09999")),
        "g": tsv(("hsa:101", "path:hsa00310")),
        "h": json.dumps(classes),
        "info": "kegg             Kyoto Encyclopedia of Genes and Genomes\nkegg             Release 119.0+/07-01, Jul 26\n",
    }
    graph = build(tmp_path, {f"kegg/{name}": text for name, text in files.items()})
    assert links_of(graph, "kegg") == {
        ("CCC", "HAS_ACTIVITY", "3.3.3.3"),
        ("1.14.11.1", "ACTS_ON", "C00318"),
        ("1.14.11.1", "ACTS_ON", "C00001"),
        ("3.3.3.3", "ACTS_ON", "C00020"),
        ("C00318", "IN_PATHWAY", "kegg.pathway:hsa00310"),
        ("AAA", "IN_PATHWAY", "kegg.pathway:hsa00310"),
    }
    assert graph.pathways.select("name", "category", "overview").rows() == [
        ("Lysine degradation", "Metabolism; Amino acids", False),
        ("Metabolic pathways", None, True),
    ]
    assert graph.molecules.filter("currency")["name"].to_list() == ["H2O", "5'-AMP"]
    assert graph.manifest["sources"]["kegg"]["version"] == "119.0"


@pytest.mark.parametrize(
    "text", [KGML.replace('org="hsa"', 'org="mmu"'), "mmu:11\tpath:mmu00010\n", "mmu00010\tGlycolysis\n"]
)
def test_another_organisms_file_is_refused(tmp_path, text):
    with pytest.raises(InputError, match=r"Source 'kegg': .*mouse.*'mmu'"):
        build(tmp_path, {"kegg/mouse": text})
