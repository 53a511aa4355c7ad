import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from source_files import tsv
from writing import EDGE_HEADER, build, ids_of

from moda_loaders.identifiers.compounds import KEGG as KEGG_ID
from moda_loaders.identifiers.compounds import RECORDS, reconcile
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
        *["hmdb:HMDB0002095"] * 2,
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


@pytest.mark.parametrize(
    ("entry", "row"),
    [
        (("C90001", "D-Madeose 6-phosphate"), ("HMDB0090001", "Madeose 6-phosphate", "C90001", "", "")),
        (("C90001", "D-Madeose 6-phosphate"), ("HMDB0090001", "Madeose 6-phosphate", "C00022", "", "D-Madeose 6-phosphate")),
        (("C90001", "N-Acetyl-L-madeine"), ("HMDB0090001", "N-Acetylmadeine", "", "", "")),
        (("C90001", "1-Oleoylglycerophosphocholine"), ("HMDB0090001", "LysoPC(18:1(9Z))", "", "", "")),
    ],
)  # fmt: skip
def test_one_compound_is_one_molecule_however_its_sources_name_it(tmp_path, entry, row):
    kegg_only = ("", entry[1], entry[0], "", "")
    files = {"kegg/list": tsv(entry, ("C00022", "Pyruvate")), "xrefs/table.tsv": tsv(HEADER, row, kegg_only)}
    assert ids_of(build(tmp_path, files), "metabolite", "HMDB0090001") == ["kegg.compound:C90001"]


@pytest.mark.parametrize("forms", [["D-Madeose", "L-Madeose"], ["N-Made-D-serine"]])
def test_a_plain_name_does_not_join_a_doubtful_or_unnatural_form(tmp_path, forms):
    plain = forms[0].replace("D-", "").replace("-serine", "serine")
    entries = tsv(*((f"C9000{number}", name) for number, name in enumerate(forms)))
    graph = build(tmp_path, {"kegg/list": entries, "xrefs/table.tsv": tsv(HEADER, ("HMDB0090001", plain, "", "", ""))})
    assert ids_of(graph, "metabolite", "HMDB0090001") == ["hmdb:HMDB0090001"]


def test_a_usual_compound_that_a_source_names_by_id_alone_is_not_a_second_molecule(tmp_path):
    edges = tsv(EDGE_HEADER, ("AAA", "HMDB0000125", "gene", "metabolite", "acts_on"))
    graph = build(tmp_path, {"kegg/list": tsv(("C00051", "Glutathione")), "edges/list": edges})
    assert graph.molecules.filter(kind="metabolite").select("id", "degree").rows() == [("kegg.compound:C00051", 1)]


NAMES = st.sampled_from(["madeine", "L-madeine", "D-madeine", "otherate", "otheric acid", "ABC", "L-alanine"])
IDS = st.sampled_from([*(f"{prefix}{n}" for prefix in (f"{KEGG_ID}C9000", "hmdb:HMDB009000", "chebi:") for n in (1, 2, 3)), f"{KEGG_ID}C00041"])  # fmt: skip


@st.composite
def sources(draw):
    """A source's records, whose names and ids overlap with others' and contradict them."""
    own = draw(st.sampled_from([KEGG_ID, "hmdb:", "chebi:", None]))
    own_ids = st.lists(IDS.filter(lambda each: each.startswith(own)), min_size=1, max_size=1) if own else st.just([])
    record = st.fixed_dictionaries(
        {
            "name": NAMES | st.none(),
            "synonyms": st.lists(NAMES, max_size=2),
            "own_ids": own_ids,
            "claimed_ids": st.lists(IDS, min_size=not own, max_size=3),
            "on_demand": st.just(own == "chebi:"),
        }
    )
    return pl.DataFrame(draw(st.lists(record, min_size=1, max_size=4)), RECORDS)


@given(st.lists(sources(), min_size=2, max_size=4), st.data())
def test_adding_a_source_never_makes_a_known_identifier_unknown(tables, data):
    def identifiers(chosen):
        molecules = reconcile(chosen)
        return {*molecules["id"], *molecules["xrefs"].explode().drop_nulls()}

    added = data.draw(st.integers(0, len(tables) - 1))
    assert identifiers(tables[:added] + tables[added + 1 :]) <= identifiers(tables)
