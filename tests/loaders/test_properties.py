"""What must hold for any input: written, then read, it is the same; and damaged, it is read or refused."""

import csv
import gzip
import io
import textwrap
from contextlib import suppress
from xml.sax.saxutils import quoteattr

import fuzzing
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from source_files import packed, zipped
from writing import build

from moda_loaders import unpacking
from moda_loaders.errors import InputError
from moda_loaders.grid import parse_grid, read_grid
from moda_loaders.identifiers.resolver import AMBIGUOUS, UNKNOWN, Resolver
from moda_loaders.knowledge.brenda_formats import parse_equation, read_text
from moda_loaders.knowledge.kgml import read_map
from moda_loaders.knowledge.streams import Stream
from moda_loaders.metabolism.model import read_model
from moda_loaders.schema import MOLECULES, conform
from moda_loaders.settings import read_toml
from moda_loaders.table import find_table

SYMBOLS = st.text("ABK", min_size=2, max_size=3)
CELLS = st.text("ab1 ,;\t\"'|\u03b1=", max_size=8)
COMPOUNDS = st.lists(
    st.sampled_from(["NAD+", "H+", "(S)-acetoin", "2-oxoglutarate", "a protein"]), min_size=1, max_size=4
)


def written(rows, separator):
    csv.writer(text := io.StringIO(), delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


@given(st.lists(st.tuples(SYMBOLS, st.lists(SYMBOLS), st.lists(SYMBOLS)), min_size=1, max_size=8), st.lists(SYMBOLS))
def test_a_name_finds_the_one_gene_with_the_best_claim_or_none(genes, asked):
    rows = [(f"hgnc:{n}", *names, [f"ncbigene:{n}", f"ensembl:ENSG{n:011}"]) for n, names in enumerate(genes)]
    schema = {name: MOLECULES[name] for name in ("id", "symbol", "other_names", "synonyms", "xrefs")}
    resolver, expected = Resolver(lambda _: conform(pl.DataFrame(rows, schema, orient="row"), MOLECULES)), {}
    for name in asked:
        claims = ([row[0] for row in rows if name in ([row[1]], row[2], row[3])[rank]] for rank in range(3))
        best = next(filter(None, claims), [])
        answer = (best[0], None, None) if len(best) == 1 else (None, AMBIGUOUS if best else UNKNOWN, best or None)
        expected |= dict.fromkeys([name, f" {name.lower()}\t"], answer)
    for n, _ in enumerate(rows):
        expected |= dict.fromkeys([f"HGNC:{n}", str(n), f"{n}.0", f"ensg{n:011}.7"], (f"hgnc:{n}", None, None))
    assert {value: tuple(rest) for value, *rest in resolver.resolve(list(expected), "gene").rows()} == expected


@given(st.lists(st.text(max_size=12), max_size=8))
def test_any_text_gets_one_answer(values):
    resolver = Resolver(lambda _: conform(pl.DataFrame({"id": ["hgnc:1"], "symbol": "A", "name": "a"}), MOLECULES))
    answers = resolver.resolve_mixed(values)
    assert (
        sorted(answers["value"]) == sorted(set(values))
        and (answers["id"].is_null() != answers["reason"].is_null()).all()
    )


@given(
    st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6),
    st.sampled_from("\t,;|"),
    st.sampled_from(["", "A title\n\n"]),
)
def test_a_table_keeps_its_cells_under_any_separator(cells, separator, title):
    header, rows = ["gene", "note", "more"], [(f"G{n}", *row) for n, row in enumerate(cells)]
    table = find_table(parse_grid(title + written([header, *rows], separator), "table", header), header)
    assert table.header == header and table.cells.rows() == [
        tuple(cell.strip() or None for cell in row) for row in rows
    ]


@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=5),
    st.integers(0, 4),
    st.sampled_from([".", ",", ".,", ",."]),
)
def test_a_number_is_read_right_or_refused(integers, places, marks):
    values, style = np.array(integers) / 10**places, str.maketrans(".,"[: len(marks)], marks)
    cells = [f"{value:{',' * (len(marks) - 1)}.{places}f}".translate(style) for value in values]
    text = written([("gene", "value"), *enumerate(cells)], ";")
    try:
        found = find_table(parse_grid(text, "table", ["gene", "value"]), ["value"]).numbers([1])[:, 0]
    except InputError:
        assert places in (0, 3), "only three digits after a mark leave any doubt"
    else:
        np.testing.assert_allclose(found, values)


@given(COMPOUNDS, COMPOUNDS, st.booleans(), st.integers(25, 80))
def test_a_brenda_reaction_survives_any_wrapping(substrates, products, reversible, width):
    equation = f"2 {' + '.join(substrates)} = {' + '.join(products)} (#3# x = y <1>) {'{r}' * reversible} <1,2>"
    wrapped = "\n\t".join(textwrap.wrap(f"#1,3# {equation}", width, break_on_hyphens=False))
    text = f"ID\t1.1.1.1\nPR\t#3# Homo sapiens <1>\nNSP\t{wrapped}\nNSP\t#1# mouse = only <1>\n///\n"
    (entry,) = read_text(Stream("brenda", text, io.BytesIO(text.encode())))
    assert list(map(parse_equation, entry.reactions)) == [(substrates, products, reversible)]


@given(st.lists(st.sets(st.integers(1, 9), min_size=1), min_size=2, max_size=2), CELLS)
def test_a_kgml_relation_links_every_gene_of_one_entry_to_every_gene_of_the_other(ends, title):
    entries = "".join(
        f'<entry id="{n}" name="{" ".join(f"hsa:{g}" for g in end)} gl:G1"/>' for n, end in enumerate(ends)
    )
    relation = '<relation entry1="0" entry2="1" type="PPrel"><subtype name="inhibition"/></relation>'
    found = read_map(io.BytesIO(f'<pathway org="hsa" title={quoteattr(title)}>{relation}{entries}</pathway>'.encode()))
    assert found.title == title
    assert set(*found.statements) == {(f"hsa:{a}", f"hsa:{b}", "SIGNALS_TO", -1) for a in ends[0] for b in ends[1]}


@pytest.mark.parametrize("case", fuzzing.CASES)
def test_a_damaged_file_is_read_or_refused(case, tmp_path_factory):
    assert fuzzing.read(case, tmp_path_factory.mktemp("sound"))
    for seed in range(3):
        with suppress(InputError):
            fuzzing.read(case, tmp_path_factory.mktemp("damaged"), seed)


@pytest.mark.parametrize(
    "pack",
    [lambda text: gzip.compress(text.encode()), lambda text: zipped("a", text), lambda text: packed({"a": text})],
)
def test_an_archive_bomb_is_refused_as_a_source_and_as_a_table(pack, tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "_ALWAYS_ALLOWED", 10**6)
    bomb = pack("ENSG00000000001\tENSG00000000002\n" * 10**5)
    with pytest.raises(InputError, match=r"huri/bomb: it unpacks to over 250 times"):
        build(tmp_path, {"huri/bomb": bomb})
    with pytest.raises(InputError, match=r"huri/bomb: .*it unpacks to over 250 times"):
        read_grid(tmp_path / "huri/bomb")


def test_endless_nesting_is_refused(tmp_path):
    elements, lists = "<a>" * 10**5 + "</a>" * 10**5, "[" * 10**5 + "]" * 10**5
    for name, text in {
        "hmdb/deep": f'<hmdb xmlns="http://www.hmdb.ca"><metabolite>{elements}</metabolite></hmdb>',
        "kegg/deep": f'{{"name":"br08901","children":{lists}}}',
    }.items():
        with pytest.raises(InputError, match=f"{name}: it is damaged"):
            build(tmp_path, {name: text})
    (tmp_path / "deep.toml").write_text(f"name = {lists}")
    (tmp_path / "deep.xml").write_text(
        f'<sbml xmlns="http://www.sbml.org/sbml/level3/version1/core" level="3" version="1"><model><annotation>{elements}</annotation></model></sbml>'
    )
    for read, name in ((read_toml, "deep.toml"), (read_model, "deep.xml")):
        with pytest.raises(InputError, match=name):
            read(tmp_path / name)
