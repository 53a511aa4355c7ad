"""BRENDA's text and JSON releases, each read into the human part of every EC entry."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import ijson

from moda_loaders.identifiers.spelling import UNIPROT
from moda_loaders.knowledge.streams import FormatError, Stream

_HUMAN = "Homo sapiens"
_ACCESSION = re.compile(rf"\b(?:{UNIPROT})\b")
_NUMBERED = re.compile(r"#([\d,\s]+)#\s*(.*)", re.DOTALL)
_REMARKS = re.compile(r"\(#|\|#|\s\||\{i?r?\}|<\d[\d,\s]*>")
# A value goes on until the next tag or an empty line: not every continuation has its tab.
_VALUE = rb"\t([^\n]*(?:\n(?![A-Z][A-Z\d]{1,4}\t|\r?\n|///)[^\n]*)*)"
_LINES = {tag: re.compile(b"\n" + tag.encode() + _VALUE) for tag in ("PR", "RN", "NSP")}
_ID = re.compile(rb"(?:^|\n)ID\t *(\S+)([^\n]*)")


class Entry(NamedTuple):
    number: str
    name: str | None
    proteins: list[list[str]]  # per human protein, its UniProt accessions
    reactions: list[str]  # natural ones, of a human protein
    obsolete: bool = False


class Equation(NamedTuple):
    substrates: list[str]
    products: list[str]
    reversible: bool


def read_text(stream: Stream) -> Iterator[Entry]:
    """Only entries that mention humans are parsed, and of those only three tags."""
    rest = b""
    for block in stream.blocks():
        *records, rest = (rest + block).split(b"\n///")
        for record in records:
            if found := _ID.search(record):
                yield _text_entry(record, found[1].decode(), obsolete=bool(found[2].strip()))
    if _ID.search(rest):
        raise FormatError("it is cut short: its last entry has no end")


def _text_entry(record: bytes, number: str, obsolete: bool) -> Entry:
    if _HUMAN.encode() not in record:
        return Entry(number, None, [], [], obsolete)

    def values(tag: str) -> list[str]:
        return [" ".join(value.decode(errors="replace").split()) for value in _LINES[tag].findall(record)]

    def numbered(tag: str) -> list[tuple[set[str], str]]:
        # Wrapping can leave a space where a comma was.
        return [(set(re.findall(r"\d+", line[1])), line[2]) for line in map(_NUMBERED.match, values(tag)) if line]

    human = [(numbers, _REMARKS.split(text)[0]) for numbers, text in numbered("PR") if text.startswith(_HUMAN)]
    ours = {number for numbers, _ in human for number in numbers}
    reactions = [text for numbers, text in numbered("NSP") if numbers & ours]
    return Entry(
        number, next(iter(values("RN")), None), [_ACCESSION.findall(text) for _, text in human], reactions, obsolete
    )


def read_json(stream: Stream) -> Iterator[Entry]:
    """Entry by entry, since the whole release would take gigabytes as Python objects."""
    for number, entry in ijson.kvitems(stream.data, "data"):
        try:
            yield _json_entry(number, entry)
        except (AttributeError, TypeError) as error:
            raise FormatError(f"its entry {number} is not laid out as BRENDA's are") from error


def _json_entry(number: str, entry: dict[str, Any]) -> Entry:
    human = {key: protein for key, protein in entry.get("protein", {}).items() if protein.get("organism") == _HUMAN}
    natural = entry.get("natural_substrates_products", ())
    return Entry(
        number,
        (entry.get("recommended_name") or "").strip() or None,
        [_ACCESSION.findall(" ".join(protein.get("accessions", ()))) for protein in human.values()],
        [each.get("value", "").strip() for each in natural if human.keys() & set(each.get("proteins", ()))],
    )


def parse_equation(text: str) -> Equation:
    """The compounds' names, without coefficients, comments or the placeholder `more`. An unknown one stays as `?`."""
    left, _, right = _REMARKS.split(text)[0].partition(" = ")
    substrates, products = (
        [
            name
            for part in f" {side} ".split(" + ")
            if (name := re.sub(r"^(\d+|n) ", "", part.strip())) not in ("", "more")
        ]
        for side in (left, right)
    )
    return Equation(substrates, products, "{r}" in text)
