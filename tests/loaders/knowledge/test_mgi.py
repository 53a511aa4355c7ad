"""MGI's mouse orthologues."""

import pytest
from source_files import mgi
from writing import build, ids_of

from moda_loaders.errors import InputError


def test_a_human_gene_lists_its_mouse_orthologues_and_takes_none_of_their_names(tmp_path):
    families = ("Aaa1", 1, 1), ("Bbb1", 2, 2), ("Bbb2", 3, 2), ("Ccc", 4, 3, 99), ("Lone", 5), ("Gone", 6, 98)
    graph = build(tmp_path, {"mgi/homology.rpt": mgi(*families)})
    listed = {symbol: [each for each in xrefs if "mouse" in each] for symbol, xrefs in graph.molecules["symbol", "xrefs"].rows()}  # fmt: skip
    assert listed["AAA"] == ["mouse:Aaa1 one-to-one mgi:1 ncbigene:20001 uniprot:Q00001"]
    assert [each.split()[:2] for each in listed["BBB"]] == [["mouse:Bbb1", "many-to-one"], ["mouse:Bbb2", "many-to-one"]]  # fmt: skip
    assert listed["CCC"][0].split()[1] == "one-to-many"  # though the graph lacks the other
    assert ids_of(graph, "gene", "Aaa1", "MGI:1", "20001", "Q00001") == [None] * 4
    assert graph.manifest["sources"]["mgi"]["rows_skipped"] == {"not in HGNC": 3, "no orthologue": 1}


def test_a_file_without_orthologues_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"no usable rows.*HOM_MouseHumanSequence"):
        build(tmp_path, {"mgi/homology.rpt": mgi(("Lone", 5))})
