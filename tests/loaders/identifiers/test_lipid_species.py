"""Lipids' names, as vendors and laboratories write them."""

import pytest

from moda_loaders.identifiers.lipid_species import read_lipid

# By class and the KEGG id of its molecule, names that are separated by commas.
DIALECTS = {
    ("Phosphatidylcholines", "C00157"): "PC 34:1, PC(16:0/18:1(9Z)), PC aa C34:1, PC 34:1|PC 16:0_18:1, PC 34:1; [M+H]+, PC(34:1)+H, C34:1 PC, PC(16:0/16:1)_A;PC(14:0/18:1), 1-linoleoyl-2-arachidonoyl-GPC (18:2/20:4n6)*",
    ("Ether phosphatidylcholines", "C05212"): "PC O-34:1, PC ae C34:1, PC(34:1e), PC(O-34:2)/PC(P-34:1)",
    ("Choline plasmalogens", "C00958"): "PC P-34:1, plasmenylPC 16:0/14:0, C36:2 PC plasmalogen, PC(16:0p/18:1)",
    ("Platelet-activating factors", "C04598"): "PC(O-16:0/2:0)",
    ("Lysophosphatidylcholines", "C04230"): "LPC 16:0, lysoPC a C16:0, PC(16:0/0:0), 1-adrenoyl-GPC (22:4)",
    ("Lysophosphatidylcholines", "C04233"): "PC(0:0/14:0)_B, LPC(16:0) [sn2], 2-palmitoyl-GPC (16:0)",
    ("Ethanolamine lysoplasmalogens", "C04635"): "PE(P-16:0/0:0), 1-(1-enyl-oleoyl)-GPE (P-18:1)",
    ("Oxidised phosphatidylcholines", None): "PC 34:1;O, PC 34:2;1O, PC(16:0/9:0(CHO))",
    ("Triacylglycerols", "C00422"): "TG 52:2, TG\u00a052:2, TAG52:2-FA18:1, TG(16:0_34:1), TG(52:2)+NH4",
    ("Ether triacylglycerols", None): "TG O-52:2",
    ("Diacylglycerols", "C00641"): "DG 14:0/16:0/0:0, DAG(16:0/18:1), oleoyl-oleoyl-glycerol (18:1/18:1)  [1]",
    ("Diacylglycerols", None): "DG(18:1/0:0/18:1)",
    ("Cholesteryl esters", "C02530"): "CE 18:1, ChE(18:1), SE 27:1/18:1",
    ("Sphingomyelins", "C00550"): "SM 34:1;O2, SM 34:1;2O, SM C16:0, SM(16:0), behenoyl sphingomyelin (d18:1/22:0)",
    ("Hydroxylated sphingomyelins", None): "SM (OH) C14:1, SM 42:2;O3",
    ("Ceramides", "C00195"): "Cer 42:1;O2, CER(16:0), N-palmitoyl-sphingosine (d18:1/16:0)",
    ("Dihydroceramides", "C12126"): "Cer(d18:0/22:0), DCER(16:0), Cer 34:0;O2",
    ("Phytoceramides", "C12145"): "Cer(t18:0/24:0), Cer 42:0;3O|Cer 18:0;3O/24:0",
    ("Sphingoid bases", None): "Cer(d18:0/0:0), SPB 18:1;O2",
    ("Hexosylceramides", None): "HCER(16:0), glycosyl-N-stearoyl-sphinganine (d18:0/18:0)",
    ("Sulfatides", "C06125"): "SHexCer 42:2;O2",
    ("GM3 gangliosides", "C04730"): "GM3(d18:1/18:0)",
    ("Acylcarnitines", None): "CAR 16:0, AcCa(16:0), C18:1 carnitine",
}  # fmt: skip


@pytest.mark.parametrize("expected", DIALECTS, ids=str)
def test_each_dialect_reaches_the_class(expected):
    for name in DIALECTS[expected].split(", "):
        found = read_lipid(name).lipid_class
        assert (found.name, next(iter(found.ids), None)) == expected, name


def test_standards_and_doubtful_names_have_no_class():
    standards = ["PC 15:0_18:1(d7)", "LPC 18:1-d7", "Cer d18:1-d7/15:0", "PC 33:1[M[2]H7]", "PC 33:1 IS", "dPC(16:0/18:1)"]  # fmt: skip
    doubtful = ["PC 18:1", "C10:1", "PC 34:1;PE 37:1", "PC(dO-34:1)", "PE-Cer 34:1;O2", "3-sulfo-nervonoyl-galactosylceramide (d18:1/24:1)"]  # fmt: skip
    assert [name for name in standards + doubtful if read_lipid(name)] == []


@pytest.mark.parametrize(
    ("name", "length", "saturation"),
    [
        ("PC 32:0", "up to C16", "saturated"),
        ("PC 34:1", "C16 to C18", "monounsaturated"),
        ("PC 36:2", "C16 to C18", None),
        ("PC 36:2|PC 18:1_18:1", "C16 to C18", "monounsaturated"),
        ("PC 18:0_18:2", "C16 to C18", "polyunsaturated"),
        ("PC 38:3", "over C18", "polyunsaturated"),
        ("PC P-32:0", "up to C16", "saturated"),
        ("C34:1 PC plasmalogen", "C16 to C18", "saturated"),
        ("TG(16:0_36:3)", "C16 to C18", None),
        ("SM C24:0", "over C18", "monounsaturated"),
        ("LPC 18:2", "C16 to C18", "polyunsaturated"),
    ],
)
def test_chain_length_and_saturation(name, length, saturation):
    assert read_lipid(name)[1:] == (length, saturation)
