"""Any table of metabolites and their classes, and RefMet's, which `moda fetch` gets."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import polars as pl

from moda_loaders.errors import InputError, some_of
from moda_loaders.grid import MISSING, fold, read_grid
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.knowledge.columns import NO_IDENTIFIER
from moda_loaders.knowledge.sets import as_memberships, sets_of
from moda_loaders.knowledge.source import Download, Source, SourceSettings
from moda_loaders.omics.annotations import NUMBER, NUMBER_PREFIX, Role
from moda_loaders.omics.evidence import CONFLICT, weigh_columns
from moda_loaders.schema import CHEMICAL_CLASS, IN_PATHWAY
from moda_loaders.table import Table, find_table

_CLASS_HEADING = re.compile(r"(class|classification|pathway|category|family|^group|direct_parent)(_?name|_?\d)?$")
_ID_HEADING = re.compile(r"hmdb|kegg|chebi|pubchem")
_NAME_HEADING = re.compile(r"name$|^(metabolite|compound|biochemical|chemical|analyte|lipid)s?$")
_USUAL_HEADINGS = (
    *("name", "metabolite", "compound", "biochemical", "chemical_name", "refmet_name", "hmdb", "hmdb_id", "kegg"),
    *("kegg_id", "class", "super_class", "main_class", "sub_class", "pathway", "super_pathway", "sub_pathway"),
)
_NO_CLASS = (*MISSING, "other", "others", "unknown", "unclassified", "unassigned")
_ABBREVIATION = r"^(\S{1,3}|\S*[A-Z]\S*[A-Z]\S*)$"
_CONJUGATE = r"(?i)sul(f|ph)|glucuron|\bester\b"
_MOST_NAMES_OF_AN_ID = 3


class ClassSettings(SourceSettings):
    """The headings of the columns, where they are not found by themselves."""

    name: str | None = None
    ids: list[str] | None = None
    classes: list[str] | None = None
    sheet: str | None = None


class MetaboliteClasses(Source):
    title = "Metabolite classes"
    licence = "as its owner gives it"
    expects = "a table with the names or ids of metabolites that another source defines, and columns of their classes"
    section = "metabolite_classes"
    Options = ClassSettings
    settings: ClassSettings

    def links(self, resolver: Resolver) -> Iterator[pl.DataFrame]:
        self.used_files.update(self.files)
        rows = pl.concat(self._read(path, resolver) for path in self.files).with_row_index("row")
        rows = self.keep(self.count(rows), pl.col("name").list.len() > 0, "no class").explode("name")
        # One class is often spelled in two letter cases, or named at two levels.
        keys = {name: fold(name) for name in rows["name"].unique()}
        rows = rows.with_columns(set=pl.col("name").replace(keys))
        memberships = as_memberships(rows, self.key)
        self.sets = sets_of(memberships, CHEMICAL_CLASS)
        yield self.settle(memberships, IN_PATHWAY)

    def _read(self, path: Path, resolver: Resolver) -> pl.DataFrame:
        """Each row's molecule (`source`) or a `reason`, and the `name` of each of its classes."""
        settings = self.settings
        stated = [*filter(None, [settings.name]), *(settings.ids or ()), *(settings.classes or ())]
        expected = stated or _USUAL_HEADINGS
        table = find_table(read_grid(path, expected, settings.sheet), expected)
        names, ids, classes = _choose_columns(table, settings)
        # The columns vote as a study's do, so a class holds the molecule that the same feature would be mapped to.
        evidence = _evidence(table, names, ids)
        found = weigh_columns(evidence, "metabolite", resolver, "")
        if names and ids:
            found = _without_wrong_ids(found, evidence.to_series(0), resolver)
        rows = _classes(table, classes).with_columns(position=pl.int_range(pl.len()))
        return rows.join(found, on="position", how="left", maintain_order="left").select(
            "name", source="id", reason=pl.when(pl.col("id").is_null()).then(pl.col("reason").fill_null(NO_IDENTIFIER))
        )


def _choose_columns(table: Table, settings: ClassSettings) -> tuple[list[int], list[int], list[int]]:
    """The positions of the columns of names, of ids and of classes."""
    given = ([settings.name] if settings.name else None, settings.ids, settings.classes)
    taken = {table.position(heading) for headings in given for heading in headings or ()}

    def choose(headings: list[str] | None, pattern: re.Pattern[str]) -> list[int]:
        if headings is not None:
            return [table.position(heading) for heading in headings]
        words = (re.sub(r"[\W_]+", "_", fold(heading)).strip("_") for heading in table.header)
        found = [position for position, word in enumerate(words) if pattern.search(word) and position not in taken]
        taken.update(found)
        return found

    classes = choose(settings.classes, _CLASS_HEADING)
    ids = choose(settings.ids, _ID_HEADING)
    names = choose(given[0], _NAME_HEADING)
    if not names and 0 not in taken:
        names = [0]
    for found, what, setting in ((classes, "classes", 'classes = ["…"]'), (names + ids, "metabolites", 'name = "…"')):
        if not found:
            raise InputError(
                f"{table.origin}: none of the columns {some_of(table.header, 8)} is headed as one of {what}; give its "
                f"heading in graph.toml, as {{ path = …, {setting} }}."
            )
    return names, ids, classes


def _cells(table: Table, position: int, absent: tuple[str, ...] = MISSING) -> pl.Series:
    cells = table.cells.to_series(position)
    return cells.set(cells.str.to_lowercase().is_in(absent).fill_null(False), None)


def _evidence(table: Table, names: list[int], ids: list[int]) -> pl.DataFrame:
    """The columns that identify each row, as `weigh_columns` takes them."""
    columns = {f"{Role.NAME} {position}": _cells(table, position) for position in names}
    for position in ids:
        prefix = next((each for word, each in NUMBER_PREFIX.items() if word in fold(table.header[position])), "")
        columns[f"{Role.ID} {position}"] = _cells(table, position).str.replace(NUMBER, prefix + "${1}")
    # An id that many names share is their lipid class's, and none of them is that molecule.
    return pl.DataFrame(columns).with_columns(
        pl.when(pl.first().n_unique().over(column) <= _MOST_NAMES_OF_AN_ID).then(column)
        for column in list(columns)[len(names) :]
    )


def _without_wrong_ids(found: pl.DataFrame, names: pl.Series, resolver: Resolver) -> pl.DataFrame:
    """Refuse a molecule that the row's name speaks against. Tables give NAD+ the ids of NADP+, and catechol sulfate
    those of catechol."""
    rows = found.with_columns(value=names.gather(found["position"]))
    named = resolver.resolve(rows.drop_nulls("id")["value"], "metabolite", measured=True).select("value", named="id")
    spellings = pl.concat_list("name", "other_names").list.join(" ")
    molecules = resolver.molecules("metabolite").select("id", spellings=spellings)
    rows = rows.join(named, on="value", how="left").join(molecules, on="id", how="left")
    is_parent = pl.col("value").str.contains(_CONJUGATE) & ~pl.col("spellings").str.contains(_CONJUGATE)
    is_wrong = (pl.col("named") != pl.col("id")).fill_null(is_parent).fill_null(False)
    return rows.select(
        "position",
        id=pl.when(~is_wrong).then("id"),
        reason=pl.when(is_wrong).then(pl.lit(CONFLICT)).otherwise("reason"),
    )


def _classes(table: Table, positions: list[int]) -> pl.DataFrame:
    """The `name` of each row's classes, as a list. An abbreviation such as LPC is followed by the class above it."""
    levels = sorted((_cells(table, position, _NO_CLASS) for position in positions), key=pl.Series.n_unique)
    names = [pl.col(levels[0].name)]
    for broader, level in pairwise(pl.col(each.name) for each in levels):
        above = broader.drop_nulls().first().over(level)
        is_unclear = level.str.contains(_ABBREVIATION) & (level != above)
        names.append(pl.when(is_unclear).then(pl.format("{} ({})", level, above)).otherwise(level))
    return pl.DataFrame(levels).select(name=pl.concat_list(names).list.drop_nulls())


class Refmet(MetaboliteClasses):
    title = "RefMet"
    licence = "Academic use"
    citation = (
        "Fahy E, Subramaniam S. RefMet: a reference nomenclature for metabolomics. Nat Methods 2020. "
        "doi:10.1038/s41592-020-01009-y"
    )
    addresses = ("https://www.metabolomicsworkbench.org/databases/refmet/refmet_download.php",)

    @classmethod
    def downloads(cls, folder: Path) -> Iterator[Download]:
        yield Download("refmet.csv", cls.addresses[0])
