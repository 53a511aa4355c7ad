"""Reactome: human pathways, with their genes and metabolites."""

import re
from collections import defaultdict
from collections.abc import Iterator

import polars as pl

from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.source import NOT_HUMAN, Catalogue, Source
from moda_loaders.knowledge.streams import FormatError, Stream
from moda_loaders.schema import IN_PATHWAY

_PATHWAY = r"R-[A-Z]{3}-\d+"
_IS_HUMAN = pl.col("target").str.starts_with("R-HSA-")
_MEMBERS = pl.Schema({"source": pl.String, "target": pl.String, "name": pl.String})


class Reactome(Source):
    title = "Reactome"
    licence = "CC0 1.0"
    citation = (
        "Milacic M et al. The Reactome Pathway Knowledgebase 2024. Nucleic Acids Res 2024. doi:10.1093/nar/gkad1025"
    )
    expects = "ReactomePathways.gmt or a table such as NCBI2Reactome_All_Levels.txt, under its published name"
    addresses = tuple(
        f"https://reactome.org/download/current/{name}.txt"
        for name in (
            "NCBI2Reactome_All_Levels",
            "ChEBI2Reactome_All_Levels",
            "ReactomePathways",
            "ReactomePathwaysRelation",
        )
    )
    optional = ("ReactomePathways.txt", "ReactomePathwaysRelation.txt")

    def part_of(self, stream: Stream) -> str | None:
        line = stream.first_line
        if re.fullmatch(rf"{_PATHWAY}\t{_PATHWAY}", line):
            return "hierarchy"
        if re.match(rf"{_PATHWAY}\t", line):
            return "names"
        if re.match(rf"[^\t]+\t{_PATHWAY}\thttp", line):
            # ChEBI and Entrez ids are both bare numbers, so only the file's name can tell them apart.
            if re.match("chebi", stream.name, re.IGNORECASE):
                return "metabolites"
            if re.match(r"\d+\t", line) and not re.match("ncbi", stream.name, re.IGNORECASE):
                raise FormatError("its name does not say whether its numbers are ChEBI or NCBI ids")
            return "genes"
        return "gmt" if re.match(rf"[^\t]+\t{_PATHWAY}\t", line) else None

    def catalogue(self) -> Catalogue:
        self._symbols, self._genes, self._metabolites = (
            self._gmt(),
            self._members("genes"),
            self._members("metabolites"),
        )
        listed = self.keep(self.tables("names", {"target": 0, "name": 1}, header=False), _IS_HUMAN, NOT_HUMAN)
        tables = (listed, self._symbols, self._genes, self._metabolites)
        names = dict(
            pl.concat(table.select("target", "name") for table in tables).unique("target", keep="first").rows()
        )
        parents = defaultdict(list)
        for parent, child in self.keep(
            self.tables("hierarchy", {"parent": 0, "target": 1}, header=False), _IS_HUMAN, NOT_HUMAN
        ).rows():
            parents[child].append(parent)
        has_children = {parent for each in parents.values() for parent in each}
        rows = []
        for pathway, name in names.items():
            lineage = [pathway]
            while (above := min(parents.get(lineage[-1], [pathway]))) not in lineage:
                lineage.append(above)
            is_top = len(lineage) == 1 and pathway in has_children
            category = names.get(lineage[-1]) if is_top or len(lineage) > 1 else None
            rows.append((f"reactome:{pathway}", (name or pathway).strip(), category, is_top))
        schema = pl.Schema({"id": pl.String, "name": pl.String, "category": pl.String, "overview": pl.Boolean})
        return Catalogue(pathways=pl.DataFrame(rows, schema, orient="row"))

    def links(self, resolver: Resolver) -> Iterator[pl.DataFrame]:
        # Infection pathways list the pathogen's genes too, and tat or PB1 would pass for human ones.
        symbol = pl.col("source")
        is_current = symbol.is_in(resolver.molecules("gene")["symbol"].implode())
        could_be_former = symbol.str.contains(r"^[A-Z][A-Z\d-]{3,}$|^C(\d+|X|Y)orf")
        genes = pl.concat([self.keep(self._symbols, is_current | could_be_former, NOT_HUMAN), self._genes])
        pathway = "reactome:" + pl.col("target")
        yield self.connect(genes.with_columns(target=pathway), resolver, IN_PATHWAY, "gene")
        metabolites = self._metabolites.with_columns(source="chebi:" + pl.col("source"), target=pathway)
        yield self.connect(metabolites, resolver, IN_PATHWAY, "metabolite")

    def _members(self, part: str) -> pl.DataFrame:
        kept = [
            self.keep(self.count(batch), _IS_HUMAN, NOT_HUMAN)
            for stream in self.streams(part)
            for batch in stream.batches({"source": 0, "target": 1, "name": 3}, header=False)
        ]
        return pl.concat([pl.DataFrame(schema=_MEMBERS), *kept])

    def _gmt(self) -> pl.DataFrame:
        lines = [
            line.split("\t") for stream in self.streams("gmt") for line in stream.data.read().decode().splitlines()
        ]
        rows = [(gene, cells[1], cells[0]) for cells in lines for gene in cells[2:] if gene]
        return self.keep(self.count(pl.DataFrame(rows, _MEMBERS, orient="row")), _IS_HUMAN, NOT_HUMAN)
