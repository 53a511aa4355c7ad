"""What every knowledge source has in common: its files, and an account of each row that it reads."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar

import polars as pl
from pydantic import BeforeValidator, Field

from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.columns import reason_so_far, resolve_column
from moda_loaders.knowledge.streams import FormatError, Stream, list_files, open_streams
from moda_loaders.schema import IN_PATHWAY, RELATIONS, Family, conform
from moda_loaders.settings import RelativePath, Settings

NOT_HUMAN = "not human"
LINKS = pl.Schema(
    {
        "source": pl.String(),
        "target": pl.String(),
        "type": pl.String(),
        "confidence": pl.Float64(),
        "sign": pl.Int64(),
        "sign_assumed": pl.Boolean(),  # then it yields to any source that states one
        "pubmed": pl.List(pl.Int64),
    }
)
Paths = Annotated[
    list[RelativePath],
    BeforeValidator(lambda paths: paths if isinstance(paths, list) else [paths]),
    Field(min_length=1),
]


class SourceSettings(Settings):
    """A source's entry in graph.toml."""

    path: Paths
    version: str | None = None


@dataclass(frozen=True)
class Catalogue:
    """The molecules and pathways that a source describes."""

    molecules: pl.DataFrame | None = None  # genes and miRNAs, in the columns of the molecule table
    compounds: pl.DataFrame | None = None  # records to reconcile with other sources'
    enzymes: pl.DataFrame | None = None  # id, name, and whether the source knows it in humans
    pathways: pl.DataFrame | None = None
    annotations: pl.DataFrame | None = None  # id, and a band and xrefs for a molecule that another source describes


@dataclass(frozen=True)
class Download:
    """A file that `moda fetch` gets."""

    name: str
    url: str
    form: Mapping[str, str] | None = None  # posted, for a site that asks
    optional: bool = False  # a build can do without it, whatever went wrong
    may_not_exist: bool = False  # its absence is normal, but any other failure counts


class Source:
    """A database. The build asks every source for its `catalogue`, and then for the `links` between molecules."""

    title: ClassVar[str]
    licence: ClassVar[str]
    expects: ClassVar[str]
    section: ClassVar[str] = "sources"  # where graph.toml lists it
    Options: ClassVar[type[SourceSettings]] = SourceSettings
    addresses: ClassVar[tuple[str, ...]] = ()  # what to download; none for a source that scripts cannot fetch
    optional: ClassVar[tuple[str, ...]] = ()  # the names of those files that a build can do without
    citation: ClassVar[str | None] = None  # the publication that a methods text cites
    release: ClassVar[str | None] = None  # the version at those addresses, if they are fixed
    terms: ClassVar[str | None] = None  # where to read a licence that the user must accept first
    seconds_between_calls: ClassVar[float] = 0

    @classmethod
    def downloads(cls, folder: Path) -> Iterator[Download]:
        """The files to fetch. Each is in `folder` before the next is asked for."""
        for address in cls.addresses:
            name = address.rpartition("/")[2]
            yield Download(name, address, optional=name in cls.optional)

    def __init__(self, key: str, settings: SourceSettings) -> None:
        self.key = key
        self.settings = settings
        self.files = list_files(settings.path)
        self.version = settings.version
        self.sets: pl.DataFrame | None = None  # pathway rows that `links` finds, once their members are known
        self.rows_read = 0
        self.skipped: Counter[str] = Counter()
        self.used_files: set[Path] = set()
        self.current_file: Path | None = None
        self._parts: dict[Path, set[str | None]] = {}

    @property
    def rows_kept(self) -> int:
        return self.rows_read - self.skipped.total()

    def part_of(self, stream: Stream) -> str | None:
        """Which of the source's files this is, or None if it is none of them."""
        return "main"

    def catalogue(self) -> Catalogue:
        return Catalogue()

    def links(self, resolver: Resolver) -> Iterable[pl.DataFrame]:
        """Tables of `LINKS`, as `connect` makes them."""
        return ()

    def drugs(self, resolver: Resolver) -> pl.DataFrame | None:
        """Statements about drugs and genes, in the columns of `DRUGS` but for `sources`."""
        return None

    def streams(self, part: str = "main") -> Iterator[Stream]:
        """Each file that holds this part."""
        for path in self.files:
            if part not in self._parts.get(path, {part}):
                continue
            self.current_file = path
            parts = set()
            for stream in open_streams(path):
                parts.add(found := self._checked_part(stream))
                if found == part:
                    self.used_files.add(path)
                    yield stream
            self._parts[path] = parts
            if not any(parts) and path in self.settings.path:
                raise FormatError("it is not one of the source's files")
        self.current_file = None

    def tables(
        self, part: str, columns: dict[str, str | int], *, header: bool = True, quoted: bool = False
    ) -> pl.DataFrame:
        """The counted rows of all tab-separated files that hold this part; none if there is no such file."""
        found = [stream.table(columns, header=header, quoted=quoted) for stream in self.streams(part)]
        return self.count(pl.concat([pl.DataFrame(schema=dict.fromkeys(columns, pl.String)), *found]))

    def _checked_part(self, stream: Stream) -> str | None:
        stream.require_data()
        is_prose = re.search("readme|licen[cs]e", stream.name, re.IGNORECASE)
        return None if is_prose else self.part_of(stream)

    def note_version(self, pattern: str, text: str) -> None:
        """Take the version from `text`, unless one is known."""
        if self.version is None and (found := re.search(pattern, text)):
            self.version = found[1]

    def count(self, rows: pl.DataFrame) -> pl.DataFrame:
        """Count rows as read."""
        self.rows_read += rows.height
        return rows

    def keep(self, rows: pl.DataFrame, condition: pl.Expr, otherwise: str) -> pl.DataFrame:
        """The rows that meet the condition; the others are counted as skipped for the reason given."""
        kept = rows.filter(condition)
        self.skipped[otherwise] += rows.height - kept.height
        return kept

    def connect(
        self, rows: pl.DataFrame, resolver: Resolver, relation: str, source_family: Family | None = None
    ) -> pl.DataFrame:
        """Resolve `source` and `target`, and `settle` them. The targets of IN_PATHWAY are pathway ids already."""
        rows = resolve_column(rows, "source", resolver, source_family or RELATIONS[relation][0][0])
        if relation != IN_PATHWAY:
            rows = resolve_column(rows, "target", resolver, RELATIONS[relation][1])
        return self.settle(rows, relation)

    def settle(self, rows: pl.DataFrame, relation: str | None = None) -> pl.DataFrame:
        """The links among resolved rows, of this `relation` or their own `type`.

        Rows that were made from one row of a file share a `row` number, and it is skipped only if none of them stands.
        """
        if relation:
            rows = rows.with_columns(type=pl.lit(relation))
        looped = pl.when(pl.col("source") == pl.col("target")).then(pl.lit("links a molecule to itself"))
        rows = rows.with_columns(reason=pl.coalesce(reason_so_far(rows), looped))
        good, bad = rows.filter(pl.col("reason").is_null()), rows.drop_nulls("reason")
        if "row" in rows.columns:
            bad = bad.join(good, on="row", how="anti").group_by("row").agg(pl.col("reason").min())
        self.skipped.update(dict(bad["reason"].value_counts().iter_rows()))
        return conform(good, LINKS)
