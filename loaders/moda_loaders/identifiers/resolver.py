"""From an identifier as written to a molecule of the graph, for loaders and studies alike."""

from collections.abc import Callable, Iterable
from typing import Literal

import polars as pl

from moda_loaders.identifiers import spelling
from moda_loaders.identifiers.abbreviations import USUAL_COMPOUNDS
from moda_loaders.identifiers.reported_names import ReportedNames
from moda_loaders.schema import Family

UNKNOWN = "unknown identifier"
AMBIGUOUS = "ambiguous"
DATE = "spreadsheet date"

_Spelling = Literal["curie", "name", "exact name", "R name"]
_VALUE = pl.col("value")
_ANSWERS = pl.Schema({"value": pl.String(), "id": pl.String(), "reason": pl.String(), "candidates": pl.List(pl.String)})
_AMINO_ACIDS = [each.abbreviations[0] for each in USUAL_COMPOUNDS if each.panel == "amino acid"]
_CURIE = {
    "gene": spelling.gene_curie,
    "metabolite": spelling.metabolite_curie,
    "mirna": spelling.mirna_curie,
    "enzyme": spelling.enzyme_curie,
}
# The columns of the molecule table that each lookup searches. The first one with a match decides.
_COLUMNS: dict[tuple[Family, _Spelling], tuple[str, ...]] = {
    ("gene", "curie"): ("id", "xrefs"),
    ("gene", "name"): ("symbol", "other_names", "synonyms"),
    ("gene", "R name"): ("symbol", "other_names"),
    ("metabolite", "curie"): ("id", "xrefs"),
    ("metabolite", "name"): ("name", "other_names", "synonyms"),
    ("enzyme", "curie"): ("id",),
    ("mirna", "curie"): ("id", "precursors"),
    # hsa-mir-21 is a precursor and hsa-miR-21 a former mature name, so letter case is tried first.
    ("mirna", "exact name"): ("symbol", "precursors", "other_names"),
    ("mirna", "name"): ("symbol", "precursors", "other_names"),
}


class Resolver:
    """Finds molecules by any of their identifiers, and never chooses between two.

    `molecules` gives the molecule table of one family, and is asked only for the families that are used.
    """

    def __init__(self, molecules: Callable[[Family], pl.DataFrame]) -> None:
        self._fetch = molecules
        self._molecules: dict[Family, pl.DataFrame] = {}
        self._entries: dict[tuple[Family, _Spelling], pl.DataFrame] = {}
        self._indexes: dict[tuple[Family, _Spelling, bool], pl.DataFrame] = {}

    def resolve(self, values: Iterable[str | None], family: Family, *, measured: bool = False) -> pl.DataFrame:
        """A row for each distinct value and its molecule: `value`, `id`, and where `id` is null, `reason` and
        `candidates`.

        A measurement of a miRNA precursor speaks for all its mature forms, so with `measured` a precursor has a
        row for each. An interaction belongs to one form only, so otherwise such a precursor is ambiguous. With
        `measured`, a metabolite's name is also read as laboratories write it, and a gene's as R does.
        """
        pending = pl.Series("value", values, pl.String).drop_nulls().unique(maintain_order=True).to_frame()
        dated = spelling.is_spreadsheet_date(_VALUE.str.strip_chars()) & (family == "gene")
        answers = [pending.filter(dated).with_columns(reason=pl.lit(DATE))]
        pending = pending.filter(~dated)
        for how in (how for owner, how in _COLUMNS if owner == family):
            if pending.is_empty():
                break
            if how == "R name" and not (measured and pending["value"].str.contains(r"\.|^X\d").any()):
                continue
            if (family, how, measured) == ("metabolite", "name", True):
                answers.append(self._reported(pending["value"]))
                pending = pending.join(answers[-1], on="value", how="anti")
                break
            keyed = pending.with_columns(key=_key(_VALUE.str.strip_chars(), family, how))
            found = keyed.join(self._index(family, how, measured), on="key").drop("key")
            sure = (pl.col("ids").list.len() == 1) | (pl.col("precursor") & measured)
            answers += [
                found.filter(sure).select("value", id="ids").explode("id"),
                found.filter(~sure).select("value", reason=pl.lit(AMBIGUOUS), candidates="ids"),
            ]
            pending = pending.join(found, on="value", how="anti")
        answers.append(pending.with_columns(reason=pl.lit(UNKNOWN)))
        return pl.concat([pl.DataFrame(schema=_ANSWERS), *answers], how="diagonal").sort("value", "id")

    def curies(self, family: Family) -> pl.Series:
        """Every id that a molecule of the family has, as `spelling` writes it."""
        return self._entries_of(family, "curie")["key"]

    def bearers(self, values: Iterable[str | None], family: Family) -> pl.DataFrame:
        """`value` and `id` of every molecule that has one of these names, if only as an old or shared one."""
        names = pl.Series("value", values, pl.String).drop_nulls().unique().to_frame()
        keyed = names.with_columns(key=_key(_VALUE.str.strip_chars(), family, "name"))
        return keyed.join(self._entries_of(family, "name"), on="key").select("value", "id").unique()

    def resolve_mixed(self, values: Iterable[str], *, amino_acids: bool = True) -> pl.DataFrame:
        """As `resolve`, for measurements of any family, each told by its form. A name is a gene's before it is a
        metabolite's, but with `amino_acids` Met is methionine where MET is a gene."""
        family = (
            pl.when(spelling.metabolite_curie(_VALUE).is_not_null())
            .then(pl.lit("metabolite"))
            .when(spelling.enzyme_curie(_VALUE).is_not_null())
            .then(pl.lit("enzyme"))
            .when(spelling.mirna_curie(_VALUE).is_not_null() | _VALUE.str.contains("^((?i)hsa[-.])|^(mi[rR]|let)-"))
            .then(pl.lit("mirna"))
            .when(_VALUE.is_in(_AMINO_ACIDS) & amino_acids)
            .then(pl.lit("metabolite"))
            .otherwise(pl.lit("gene"))
        )
        told = pl.Series("value", values, pl.String).to_frame().with_columns(family=family)
        answers = pl.concat(
            self.resolve(told.filter(family=each)["value"], each, measured=True)
            for each in ("gene", "metabolite", "mirna", "enzyme")
        )
        unknown = answers.filter(reason=UNKNOWN).join(told.filter(family="gene"), on="value", how="semi")
        named = self.resolve(unknown["value"], "metabolite", measured=True)
        return pl.concat([answers.join(named, on="value", how="anti"), named]).sort("value", "id")

    def labels(self, families: Iterable[Family]) -> pl.DataFrame:
        """The `id` of each molecule of these families, and the `name` that people know it by."""
        name = pl.when(pl.col("kind") == "metabolite").then("name").otherwise("symbol").alias("name")
        tables = (self.molecules(family).select("id", name) for family in families)
        return pl.concat([pl.DataFrame(schema={"id": pl.String, "name": pl.String}), *tables])

    def molecules(self, family: Family) -> pl.DataFrame:
        """The molecule table of one family."""
        if family not in self._molecules:
            self._molecules[family] = self._fetch(family)
        return self._molecules[family]

    def _reported(self, names: pl.Series) -> pl.DataFrame:
        """The answers for those of a laboratory's names that have any."""
        reader = ReportedNames(self.molecules("metabolite"), self._entries_of("metabolite", "name"))
        rows = [
            (name, match.id, None, None) if match.id else (name, None, AMBIGUOUS, sorted(match.candidates))
            for name, match in reader.read(names.to_list()).items()
        ]
        return pl.DataFrame(rows, _ANSWERS, orient="row")

    def _entries_of(self, family: Family, how: _Spelling) -> pl.DataFrame:
        """Each `key` that a molecule has, with the `rank` of its column among those searched."""
        if (family, how) not in self._entries:
            molecules = self.molecules(family)
            entries = pl.concat(
                molecules.select("id", text=pl.concat_list(column), rank=rank, precursor=column == "precursors")
                for rank, column in enumerate(_COLUMNS[family, how])
            ).explode("text")
            key = pl.col("text") if how == "curie" else _key(pl.col("text"), family, how)
            # A few aliases are bare numbers, and must not capture an Entrez id.
            keyed = entries.select("id", "rank", "precursor", key=key).filter(pl.col("key").str.contains(r"\D"))
            self._entries[family, how] = keyed
        return self._entries[family, how]

    def _index(self, family: Family, how: _Spelling, measured: bool) -> pl.DataFrame:
        if (family, how, measured) not in self._indexes:
            # An interaction is a mature form's, so there a precursor's name counts last.
            rank = pl.when(pl.col("precursor") & (not measured)).then(len(_COLUMNS[family, how])).otherwise("rank")
            self._indexes[family, how, measured] = (
                self._entries_of(family, how)
                .filter(rank == rank.min().over("key"))
                .unique(["key", "id"])
                .sort("id")
                .group_by("key")
                .agg(ids="id", precursor=pl.col("precursor").first())
            )
        return self._indexes[family, how, measured]


def _key(text: pl.Expr, family: Family, how: _Spelling) -> pl.Expr:
    if how == "curie":
        return _CURIE[family](text)
    if family == "metabolite":
        return spelling.compound_key(text)
    if how == "R name":
        return spelling.r_name(text)
    if family == "mirna":
        text = text.str.replace_all("[._]", "-").str.replace("(?i)^hsa-", "")
    return text if how == "exact name" else text.str.to_uppercase()
