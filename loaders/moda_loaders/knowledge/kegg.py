"""KEGG: compounds, enzymes, reactions and pathways, from the REST tables and KGML."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import polars as pl
from pydantic import BaseModel

from moda_loaders.identifiers.compounds import KEGG, RECORDS
from moda_loaders.identifiers.lipids import as_databases_name_it
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.identifiers.spelling import enzyme_curie
from moda_loaders.identifiers.stereo import human_forms
from moda_loaders.knowledge.columns import resolve_column, split
from moda_loaders.knowledge.kgml import read_map
from moda_loaders.knowledge.source import Catalogue, Download, Source
from moda_loaders.knowledge.streams import FormatError, Stream
from moda_loaders.schema import IN_PATHWAY, RELATIONS, Family

_SITE = "https://rest.kegg.jp"
_REST = (
    "info/kegg",
    "list/compound",
    "list/enzyme",
    "list/pathway/hsa",
    "link/enzyme/hsa",
    "link/reaction/enzyme",
    "link/compound/reaction",
    "link/pathway/hsa",
    "link/pathway/compound",
    "get/br:br08901/json",
)
_PATHWAY = "kegg.pathway:hsa"
_LISTS = {r"(cpd:)?C\d{5}": "compounds", r"(ec:)?\d\.\d+\.\d+\.\d+": "enzymes", r"(path:)?hsa\d{5}": "pathways"}
_LINKS = ("cpd-rn", "ec-rn", "ec-hsa", "hsa-path", "cpd-path")


class _Class(BaseModel):
    name: str
    children: list[_Class] = []


class Kegg(Source):
    title = "KEGG"
    licence = "KEGG: academic use; other use and redistribution need a licence"
    citation = (
        "Kanehisa M, Goto S. KEGG: Kyoto Encyclopedia of Genes and Genomes. Nucleic Acids Res 2000. "
        "doi:10.1093/nar/28.1.27"
    )
    expects = "the REST tables (list/compound, link/reaction/enzyme, ...) and the human KGML maps"
    addresses = tuple(f"{_SITE}/{path}" for path in _REST)
    terms = "https://www.kegg.jp/kegg/legal.html"
    seconds_between_calls = 0.35  # KEGG blocks those who make more than 3 calls a second

    @classmethod
    def downloads(cls, folder: Path) -> Iterator[Download]:
        for path in _REST:
            name = path.replace("/", "_").replace(":", "_") + ".txt"
            yield Download(name, f"{_SITE}/{path}", optional=path.startswith(("info/", "get/")))
        # One at a time: asked for several maps, KEGG silently sends the first. Some maps have no KGML.
        for pathway in re.findall(r"hsa\d{5}", (folder / "list_pathway_hsa.txt").read_text(encoding="utf-8")):
            yield Download(f"{pathway}.xml", f"{_SITE}/get/{pathway}/kgml", may_not_exist=True)

    def part_of(self, stream: Stream) -> str | None:
        """Tables are told by their prefixes, since the REST service gives them no file names."""
        if "<pathway" in stream.head[:1000]:
            return "kgml"
        if re.match(r'\s*\{\s*"name"\s*:\s*"br08901"', stream.head):
            return "classes"
        self.note_version(r"kegg +Release (\d+\.\d+)", stream.head[:500])
        first, _, rest = stream.first_line.partition("\t")
        if species := re.search(r"(?:^|path:)(?!hsa|map)([a-z]{3,4})\d{5}\b", stream.first_line):
            raise FormatError(f"it is for the organism '{species[1]}', not for humans (hsa)")
        if link := re.fullmatch(r"([a-z]+):\S+\t([a-z]+):\S+", stream.first_line):
            prefixes = "-".join(sorted(link.groups()))
            return prefixes if prefixes in _LINKS else None
        return next((part for pattern, part in _LISTS.items() if rest and re.fullmatch(pattern, first)), None)

    def catalogue(self) -> Catalogue:
        self._maps = [read_map(stream.data) for stream in self.streams("kgml")]
        self._activities = self._link("hsa", "ec")
        self._reactions = self._link("rn", "cpd")
        self._catalysts = self._link("ec", "rn")
        self._members = pl.concat([self._link("hsa", "path"), self._link("cpd", "path")])
        pathways = self._pathways()
        self._pathway_ids = pathways["id"]
        names = self._list("enzymes").select(id=enzyme_curie(pl.col("id")), name=pl.col("names").list.first())
        human = self._activities.select(id=enzyme_curie(pl.col("target")), human=True)
        self._enzyme_names = names
        return Catalogue(
            compounds=self._compounds(), enzymes=pl.concat([names, human], how="diagonal"), pathways=pathways
        )

    def links(self, resolver: Resolver) -> Iterator[pl.DataFrame]:
        human_enzymes = resolver.molecules("enzyme")["id"].implode()
        self.keep(self._enzyme_names, pl.col("id").is_in(human_enzymes), "no human gene")
        yield self.connect(self._activities, resolver, "HAS_ACTIVITY")

        # KEGG's reactions span all organisms: the human ones are those of an enzyme that a human gene has.
        catalysts = self.keep(self._catalysts, pl.col("source").is_in(human_enzymes), "no human gene")
        reactions = self.keep(self._reactions, pl.col("source").is_in(catalysts["target"].implode()), "no human gene")
        reactions = reactions.with_row_index("row").rename({"source": "reaction"})
        acts_on = reactions.join(catalysts.rename({"target": "reaction"}), on="reaction")
        yield self.connect(acts_on, resolver, "ACTS_ON", "enzyme")

        yield from self._memberships(resolver)
        yield self._map_links(resolver)

    def _link(self, source: str, target: str) -> pl.DataFrame:
        """A link table with `source` first, whichever way round it was asked for."""
        rows = self.tables("-".join(sorted((source, target))), {"a": 0, "b": 1}, header=False)
        forward = pl.col("a").str.starts_with(f"{source}:")
        return rows.select(
            source=pl.when(forward).then("a").otherwise("b"), target=pl.when(forward).then("b").otherwise("a")
        )

    def _list(self, part: str) -> pl.DataFrame:
        rows = self.tables(part, {"id": 0, "names": 1}, header=False)
        rows = self.keep(rows, pl.col("names").is_not_null(), "no name")
        return rows.select(pl.col("id").str.replace("^[a-z]+:", ""), names=split(pl.col("names"), "; "))

    def _pathways(self) -> pl.DataFrame:
        names = {each.number: each.title for each in self._maps}
        for identifier, listed in self._list("pathways").iter_rows():
            names.setdefault(identifier[-5:], "; ".join(listed).removesuffix(" - Homo sapiens (human)"))
        human = self._members.filter(pl.col("source").str.starts_with("hsa:"))["target"]
        names = {each[-5:]: each.removeprefix("path:") for each in human} | names
        classes = {
            leaf.name[:5]: f"{top.name}; {group.name}"
            for stream in self.streams("classes")
            for top in _Class.model_validate_json(stream.data.read()).children
            for group in top.children
            for leaf in group.children
        }
        # KEGG numbers its global and overview maps from 01100 to 01399.
        rows = [(_PATHWAY + n, name, classes.get(n), "01100" <= n < "01400") for n, name in sorted(names.items())]
        schema = pl.Schema({"id": pl.String, "name": pl.String, "category": pl.String, "overview": pl.Boolean})
        return pl.DataFrame(rows, schema, orient="row")

    def _compounds(self) -> pl.DataFrame:
        names: dict[str, list[str]] = dict(self._list("compounds").iter_rows())
        acted_on = {
            (each.number, link.source, link.target[4:])
            for each in self._maps
            for statement in each.statements
            if isinstance(statement, list)
            for link in statement
            if link.type == "ACTS_ON"
        }
        # Human use is the number of genes that act on a compound, map by map; pathways break ties.
        use: dict[str, float] = defaultdict(float, Counter(compound for _, _, compound in acted_on))
        in_human_maps = self._members.filter(
            (_PATHWAY + pl.col("target").str.tail(5)).is_in(self._pathway_ids.implode())
        )
        for member in in_human_maps["source"]:
            use[member[4:]] += 0.5
        joins = human_forms(names, use)
        forms: dict[str, list[str]] = {entry: [entry] for entry in names if entry not in joins}
        for entry, form in joins.items():
            forms[form].append(entry)
        mentioned = pl.concat([self._reactions["target"], self._members["source"]]).unique().to_list()
        mentioned += [member for each in self._maps for member in each.members]
        forms |= {
            each[4:]: [each[4:]] for each in sorted(mentioned) if each.startswith("cpd:C") and each[4:] not in names
        }
        rows = []
        for entries in forms.values():
            name, *other_names = [name for entry in entries for name in names.get(entry, ())] or [None]  # type: ignore[list-item]
            # HMDB names a lipid in shorthand, and would otherwise give it a second molecule.
            other_names += as_databases_name_it(name or "")
            rows.append((name, other_names, [KEGG + entry for entry in entries]))
        return pl.DataFrame(
            rows, {column: RECORDS[column] for column in ("name", "other_names", "own_ids")}, orient="row"
        )

    def _memberships(self, resolver: Resolver) -> Iterator[pl.DataFrame]:
        drawn = [(member, each.number) for each in self._maps for member in each.members]
        rows = pl.concat([self._members, self.count(pl.DataFrame(drawn, self._members.schema, orient="row"))])
        rows = rows.with_columns(target=_PATHWAY + pl.col("target").str.tail(5))
        rows = self.keep(rows, pl.col("target").is_in(self._pathway_ids.implode()), "not a human pathway")
        is_gene = pl.col("source").str.starts_with("hsa:")
        yield self.connect(rows.filter(is_gene), resolver, IN_PATHWAY, "gene")
        yield self.connect(rows.filter(~is_gene), resolver, IN_PATHWAY, "metabolite")

    def _map_links(self, resolver: Resolver) -> pl.DataFrame:
        statements = [statement for each in self._maps for statement in each.statements]
        self.rows_read += len(statements)
        self.skipped.update(statement for statement in statements if isinstance(statement, str))
        rows = pl.DataFrame(
            [(row, *link) for row, links in enumerate(statements) if isinstance(links, list) for link in links],
            pl.Schema({"row": pl.Int64, "source": pl.String, "target": pl.String, "type": pl.String, "sign": pl.Int64}),
            orient="row",
        )
        resolved = []
        for relation, (sources, target) in RELATIONS.items():
            source: Family = sources[0]
            links = resolve_column(rows.filter(type=relation), "source", resolver, source)
            resolved.append(resolve_column(links, "target", resolver, target))
        return self.settle(pl.concat(resolved))
