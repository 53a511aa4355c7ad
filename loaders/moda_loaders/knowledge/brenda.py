"""BRENDA: human enzymes, their genes and their natural reactions."""

import re
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.brenda_formats import Entry, parse_equation, read_json, read_text
from moda_loaders.knowledge.columns import resolve_column
from moda_loaders.knowledge.reactions import PARTICIPANTS, conversions
from moda_loaders.knowledge.source import Catalogue, Download, Source
from moda_loaders.knowledge.streams import Stream

_PAGE = "https://www.brenda-enzymes.org/download.php"
_DUMMY = "6.6.99.99"


class Brenda(Source):
    title = "BRENDA"
    licence = "CC BY 4.0, which you must accept"
    citation = (
        "Chang A et al. BRENDA, the ELIXIR core data resource in 2021: new developments and updates. Nucleic Acids "
        "Res 2021. doi:10.1093/nar/gkaa1025"
    )
    expects = "BRENDA's text or JSON release"
    addresses = (_PAGE,)
    terms = _PAGE

    @classmethod
    def downloads(cls, folder: Path) -> Iterator[Download]:
        yield Download("brenda.txt.tar.gz", _PAGE, form={"dlfile": "dl-textfile", "accept-license": "1"})

    def part_of(self, stream: Stream) -> str | None:
        if stream.head.lstrip().startswith("{"):
            return "main" if '"data"' in stream.head[:1000] else None
        return "main" if re.search("^ID\t", stream.head, re.MULTILINE) else None

    def catalogue(self) -> Catalogue:
        self._entries: list[Entry] = []
        for stream in self.streams():
            self.note_version(r'(?:"release"\s*:\s*"|^BR\t)([\d.]+)', stream.head[:1000])
            for entry in read_json(stream) if stream.head.lstrip().startswith("{") else read_text(stream):
                self.rows_read += 1
                if entry.obsolete or entry.number == _DUMMY or not re.fullmatch(r"[\d.]+", entry.number):
                    self.skipped["obsolete or preliminary EC number"] += 1
                elif not entry.proteins:
                    self.skipped["no human protein"] += 1
                else:
                    self._entries.append(entry)
        rows = [(f"ec:{entry.number}", entry.name, True) for entry in self._entries]
        return Catalogue(
            enzymes=pl.DataFrame(
                rows, pl.Schema({"id": pl.String, "name": pl.String, "human": pl.Boolean}), orient="row"
            )
        )

    def links(self, resolver: Resolver) -> Iterator[pl.DataFrame]:
        proteins = [
            (each or None, entry.number)
            for entry in self._entries
            for protein in entry.proteins
            for each in protein or [""]
        ]
        activities = pl.DataFrame(proteins, {"source": pl.String, "target": pl.String}, orient="row")
        yield self.connect(self.count(activities), resolver, "HAS_ACTIVITY")

        equations = [
            (entry.number, parse_equation(text)) for entry in self._entries for text in dict.fromkeys(entry.reactions)
        ]
        rows = [
            (reaction, name, is_product, equation.reversible, f"ec:{number}")
            for reaction, (number, equation) in enumerate(equations)
            for is_product, side in ((False, equation.substrates), (True, equation.products))
            for name in side
        ]
        # BRENDA gives compounds by name alone.
        named = pl.DataFrame(rows, pl.Schema({**PARTICIPANTS, "source": pl.String()}), orient="row")
        resolved = resolve_column(named, "compound", resolver, "metabolite")
        stated = self.count(resolved.filter(named["compound"] != "?"))
        yield self.settle(stated.with_columns(target="compound"), "ACTS_ON")
        yield conversions(resolved, resolver)
