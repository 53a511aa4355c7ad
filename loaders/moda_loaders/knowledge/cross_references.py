"""Any table that gives several identifiers or names of one metabolite in a row."""

import re
from pathlib import Path

import polars as pl

from moda_loaders.errors import InputError
from moda_loaders.grid import MISSING, fold
from moda_loaders.identifiers.spelling import metabolite_curie
from moda_loaders.knowledge.columns import NO_IDENTIFIER, curies, split
from moda_loaders.knowledge.source import Catalogue, Source
from moda_loaders.table import read_table

# Each database's name in a heading, and the prefix that its bare numbers need.
_DATABASES = {"hmdb": "HMDB", "kegg": "", "chebi": "CHEBI:", "pubchem": "CID"}
_NAMES = ("name", "compound", "metabolite", "compound_name", "metabolite_name", "biochemical")


class CrossReferences(Source):
    title = "Cross-references"
    licence = "as its owner gives it"
    expects = "a table with columns such as name, synonyms, hmdb_id, kegg_id, chebi_id and pubchem_id"

    def catalogue(self) -> Catalogue:
        self.used_files.update(self.files)
        rows = self.count(pl.concat(_read(path) for path in self.files))
        rows = self.keep(rows, pl.col("claimed_ids").list.len() > 0, NO_IDENTIFIER)
        # A table that was joined from others repeats a compound's row for each of its ids in some database.
        compounds = rows.group_by("name", first=pl.col("claimed_ids").list.first(), maintain_order=True).agg(
            pl.col("synonyms", "claimed_ids").explode().drop_nulls().unique(maintain_order=True)
        )
        return Catalogue(compounds=compounds)


def _read(path: Path) -> pl.DataFrame:
    table = read_table(path, [*_NAMES, "synonyms", *_DATABASES, *(f"{database}_id" for database in _DATABASES)])
    columns = {fold(heading): pl.nth(position) for position, heading in enumerate(table.header)}
    identifiers = [
        curies(
            column.fill_null("").str.extract_all(r"[^\s,;|]+"),
            metabolite_curie(pl.element().str.replace(r"^(\d+)(\.0)?$", prefix + "${1}")),
        )
        for database, prefix in _DATABASES.items()
        for heading, column in columns.items()
        if re.fullmatch(rf"{database}[_.]?(compound_?)?(c?ids?|accession)?", heading)
    ]
    if not identifiers:
        raise InputError(f"{path}: no column holds metabolite identifiers; give {CrossReferences.expects}.")
    absent = pl.lit(None, pl.String)
    name = next((columns[heading] for heading in _NAMES if heading in columns), absent)
    return table.cells.with_columns(
        name=pl.when(~name.str.to_lowercase().is_in(MISSING)).then(name),
        synonyms=split(columns.get("synonyms", absent).str.replace_all(r"\||; ", "\n"), "\n").list.filter(
            ~pl.element().str.to_lowercase().is_in(MISSING)
        ),
        claimed_ids=pl.concat_list(identifiers),
    ).select("name", "synonyms", "claimed_ids")
