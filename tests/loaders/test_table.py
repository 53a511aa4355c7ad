import gzip

import numpy as np
import pytest

from moda_loaders.errors import InputError
from moda_loaders.table import read_table

CLEAN = "gene,a,b\nCafé,1.5,2\nBBB,NA,1234.25\nCCC,0.125,-3\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


def read(tmp_path, content, expected=()):
    (path := tmp_path / "table.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(path, expected)


@pytest.mark.parametrize("expected", [(), ("a", "b")])
@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        SEMICOLONS,
        SEMICOLONS.replace("1234,25", "1.234,25"),
        CLEAN.replace("1234.25", '"1,234.25"'),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("-3", "\u22123"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        gzip.compress(CLEAN.encode()),
        "Table S1\n\n" + CLEAN,
        "Table S1,,\n,,\n" + CLEAN.replace("\nBBB", "\n,,\n\nBBB"),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",", " , "),
        CLEAN.removeprefix("gene,"),
        CLEAN.replace("CCC", "gene,a,b\nCCC"),
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_values(tmp_path, content, expected):
    table = read(tmp_path, content, expected)
    assert table.cells.to_series(0).to_list() == ["Café", "BBB", "CCC"]
    values = table.numbers([table.position("A"), table.position("b")])
    np.testing.assert_array_equal(values, [[1.5, 2], [np.nan, 1234.25], [0.125, -3]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("gene;a\nA;1,234\nB;2\n", "decimal or a number of thousands"),
        ("gene;a\nA;1.234\nB;2\n", "decimal or a number of thousands"),
        ("gene\ta\nA\t1,5\nB\t2.5\n", "both with a decimal point"),
        ("gene,a\nA,high\nB,2\n", "'high' in column 'a', row 'A'"),
        ("gene,a\nA,inf\nB,2\n", "not a finite number"),
        ("gene,a,a\nA,1,2\n", "2 columns are headed 'a'"),
        ("gene,a\nA,1\n1,2-diol,3\nB,2\nC,4\n", "more cells than the header"),
        ("gene,a\n", "no rows"),
        ("<!DOCTYPE html>\n<p>Sign in</p>\n", "web page"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01", "not a text file"),
        (gzip.compress(CLEAN.encode())[:-12], "cannot be read"),
    ],
)
def test_a_doubtful_table_is_refused_by_name(tmp_path, content, message):
    with pytest.raises(InputError, match=message) as caught:
        table = read(tmp_path, content, ["a"])
        table.numbers([table.position("a")])
    assert "table.csv" in str(caught.value)


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_dots_that_may_group_thousands_are_refused_until_the_mark_is_stated(tmp_path, separator):
    table = read(tmp_path, "gene,a\nA,968\nB,1.032\nC,21.500\n".replace(",", separator), ["a"])
    with pytest.raises(InputError, match=r"'1\.032' could be a decimal or a number of thousands"):
        table.numbers([1])
    assert table.numbers([1], ",")[:, 0].tolist() == [968, 1032, 21500]
    assert table.numbers([1], ".")[:, 0].tolist() == [968, 1.032, 21.5]


@pytest.mark.parametrize("cells", [("8.123", "12.000", "0"), ("968", "1.032", "1.5"), ("968", "1.032", "0.125")])
def test_true_decimals_of_three_digits_are_read(tmp_path, cells):
    table = read(tmp_path, "gene,a\n" + "".join(f"G,{cell}\n" for cell in cells), ["a"])
    assert table.numbers([1])[:, 0].tolist() == list(map(float, cells))


def test_a_stated_decimal_mark_that_the_numbers_contradict_is_refused(tmp_path):
    with pytest.raises(InputError, match="`decimal` is ','"):
        read(tmp_path, CLEAN).numbers([1], ",")
