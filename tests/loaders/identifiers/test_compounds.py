import pytest
from source_files import tsv
from writing import build, ids_of

from moda_loaders.identifiers.stereo import human_forms

HEADER = ("hmdb_id", "name", "kegg_id", "chebi_id", "synonyms")
KEGG = {
    "kegg/list": tsv(
        ("C00318", "L-Carnitine; Levocarnitine"),
        ("C00487", "Carnitine"),
        ("C15025", "(S)-Carnitine; D-Carnitine"),
        ("C00157", "Phosphatidylcholine; Lecithin"),
        ("C00022", "Pyruvate"),
    ),
    "kegg/pathways": tsv(("hsa00310", "Lysine degradation")),
    "kegg/members": tsv(("path:map00310", "cpd:C00318")),
}
CARNITINE = "kegg.compound:C00318"


def with_rows(tmp_path, *rows):
    return build(tmp_path, KEGG | {"xrefs/table.tsv": tsv(HEADER, *rows)})


@pytest.mark.parametrize(
    ("generic", "human", "mirror"),
    [
        (["Carnitine"], ["L-Carnitine"], ["(S)-Carnitine", "D-Carnitine"]),
        (["Lactic acid"], ["(S)-Lactate", "L-Lactate"], ["(R)-Lactate", "D-Lactate"]),
        (["Xylose"], ["D-Xylose"], ["L-Xylose"]),
        (["DL-Leucine"], ["L-Leucine"], ["D-Leucine"]),
        (["5-Hydroxytryptophan"], ["5-Hydroxy-L-tryptophan"], ["5-Hydroxy-D-tryptophan"]),
    ],
)
def test_a_generic_entry_joins_the_human_hand_and_the_other_stays_apart(generic, human, mirror):
    names = {"generic": generic, "human": human, "mirror": mirror}
    assert human_forms(names, {"human": 5, "mirror": 1}) == {"generic": "human"}
    assert human_forms(names, {"human": 5, "mirror": 5}) == {}
    assert human_forms(names, {}) == {}


def test_only_anomers_that_interconvert_are_joined():
    sugars = ["D-Glucose", "D-Glucose 6-phosphate", "D-Glucose 1-phosphate", "D-Glucan"]
    names = {name: [name] for sugar in sugars for name in (sugar, f"beta-{sugar}")}
    assert human_forms(names, {}) == {f"beta-{sugar}": sugar for sugar in sugars[:2]}


def test_a_row_copied_from_another_compound_neither_joins_nor_labels_it(tmp_path):
    graph = with_rows(
        tmp_path,
        ("HMDB0062496", "Malonylcarnitine", "C00487", 17126, "Carnitine; Levocarnitine; Carnitor"),
        ("HMDB0000062", "L-Carnitine", "C00318", "", "Carnitor"),
    )
    assert ids_of(graph, "metabolite", "C00487", "HMDB0000062", "Carnitor") == [CARNITINE] * 3
    assert ids_of(graph, "metabolite", "HMDB0062496", "malonylcarnitine", "CHEBI:17126") == [
        *["hmdb:HMDB0062496"] * 2,
        None,
    ]


@pytest.mark.parametrize("wrong", ["C15025", "C00022"])
def test_a_rows_name_outweighs_its_wrong_identifier(tmp_path, wrong):
    graph = with_rows(tmp_path, ("HMDB0000062", "L-Carnitine", wrong, "", "D-Carnitine"))
    assert ids_of(graph, "metabolite", "HMDB0000062", wrong) == [CARNITINE, f"kegg.compound:{wrong}"]


def test_one_identifier_alone_does_not_join_unlike_names(tmp_path):
    graph = with_rows(tmp_path, ("HMDB0000174", "L-Fucose", "C00022", "", ""))
    assert ids_of(graph, "metabolite", "L-Fucose", "C00022") == ["hmdb:HMDB0000174", "kegg.compound:C00022"]


def test_a_row_with_two_kegg_ids_does_not_fuse_them(tmp_path):
    graph = with_rows(tmp_path, ("HMDB0000062", "Carnitine", "C00487|C15025", "", ""))
    assert ids_of(graph, "metabolite", "HMDB0000062", "C15025") == [CARNITINE, "kegg.compound:C15025"]


def test_lipids_that_share_their_class_id_stay_apart(tmp_path):
    graph = with_rows(tmp_path, *((f"HMDB000800{n}", f"PC(16:{n}/18:1)", "C00157", "", "Lecithin") for n in (0, 1)))
    assert len(set(ids_of(graph, "metabolite", "HMDB0008000", "HMDB0008001", "C00157"))) == 3


def test_a_plain_name_confirms_the_id_of_one_hand_but_a_charge_is_no_punctuation(tmp_path):
    compounds = {"kegg/list": tsv(("C00188", "L-Threonine"), ("C00007", "Oxygen; O2"), ("C00704", "Superoxide; O2-"))}
    graph = build(
        tmp_path, compounds | {"xrefs/table.tsv": tsv(HEADER, ("HMDB0000167", "threonine", "C00188", "", ""))}
    )
    assert ids_of(graph, "metabolite", "HMDB0000167", "O2", "O2-") == [
        f"kegg.compound:C00{n}" for n in ("188", "007", "704")
    ]


def test_a_table_of_identifiers_alone_is_taken_at_its_word(tmp_path):
    graph = build(tmp_path, KEGG | {"xrefs/table.csv": "HMDB,KEGG\nHMDB00243,C00022\n"})
    assert ids_of(graph, "metabolite", "HMDB0000243") == ["kegg.compound:C00022"]
