"""Any network as a plain table of edges."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from moda_loaders.errors import InputError, suggest
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.identifiers.spelling import enzyme_curie, is_rodent_symbol, metabolite_curie
from moda_loaders.knowledge.columns import pubmed_ids
from moda_loaders.knowledge.source import Catalogue, Source
from moda_loaders.schema import FAMILY_OF_KIND, RELATIONS
from moda_loaders.table import Table, read_table

_ENDS = ("source", "target")
_REQUIRED = (*_ENDS, "source_type", "target_type", "relation")


class EdgeList(Source):
    title = "Edge list"
    licence = "as its owner gives it"
    expects = f"a table with the columns {', '.join(_REQUIRED)}, and identifiers that a source such as hgnc defines"

    def catalogue(self) -> Catalogue:
        self.used_files.update(self.files)
        self._rows = self.count(pl.concat(_read(path) for path in self.files))
        ends = pl.concat(self._rows.select(value=end, family=f"{end}_type") for end in _ENDS)
        ends = ends.unique().sort("value")
        # A well-formed metabolite or enzyme id stands for a molecule even if no other source lists it.
        compounds = ends.filter(family="metabolite").select(id=metabolite_curie(pl.col("value"))).drop_nulls()
        return Catalogue(
            compounds=compounds.unique(maintain_order=True).select(claimed_ids=pl.concat_list("id")),
            enzymes=ends.filter(family="enzyme").select(id=enzyme_curie(pl.col("value")), human=True),
        )

    def links(self, resolver: Resolver) -> Iterator[pl.DataFrame]:
        symbols = pl.concat(self._rows.filter(pl.col(f"{end}_type") == "gene").select(end).to_series() for end in _ENDS)
        if (symbols.to_frame().select(is_rodent_symbol(pl.first()).mean()).item() or 0) > 0.5:
            raise InputError(
                f"{self.files[0]}: its genes are written as a mouse's or rat's are (such as '{symbols[0]}'); give "
                "human orthologues, in capitals."
            )
        for (relation, family), rows in self._rows.group_by("relation", "source_type", maintain_order=True):
            yield self.connect(rows, resolver, relation, family)


def _read(path: Path) -> pl.DataFrame:
    table = read_table(path, _REQUIRED)
    rows = pl.DataFrame([table.column(name) for name in _REQUIRED]).with_columns(
        pl.col("source_type", "target_type").fill_null("").str.to_lowercase(),
        pl.col("relation").fill_null("").str.to_uppercase().str.replace_all(" ", "_"),
    )
    for column, allowed in (("source_type", FAMILY_OF_KIND), ("target_type", FAMILY_OF_KIND), ("relation", RELATIONS)):
        if wrong := sorted(set(rows[column].unique()) - set(allowed)):
            raise InputError(f"{path}: '{wrong[0]}' is not a {column}; {suggest(wrong[0], allowed)}")
    rows = rows.with_columns(pl.col("source_type", "target_type").replace(FAMILY_OF_KIND))
    for relation, source, target in rows.select("relation", "source_type", "target_type").unique().sort("*").rows():
        sources, wanted = RELATIONS[relation]
        if source not in sources or target != wanted:
            raise InputError(
                f"{path}: {relation} goes from {' or '.join(sources)} to {wanted}, but a row has it from {source} to "
                f"{target}; swap that row's ends or change its relation."
            )
    cited = table.column("pubmed") if table.find("pubmed") is not None else None
    return rows.with_columns(
        # Some scores, such as MIscore, overshoot 1 a little; a larger value means another scale.
        confidence=_numbers(table, "confidence", pl.first().is_between(0, 1.5), "between 0 and 1").clip(0, 1),
        sign=_numbers(table, "sign", pl.first().is_in([-1.0, 0.0, 1.0]), "1, -1 or empty").replace(0, None),
        pubmed=pubmed_ids(pl.lit(cited, pl.String)),
    )


def _numbers(table: Table, column: str, is_valid: pl.Expr, valid: str) -> pl.Expr:
    position = table.find(column)
    if position is None:
        return pl.lit(None, pl.Float64)
    values = pl.Series(table.numbers([position])[:, 0], nan_to_null=True)
    if (wrong := values.to_frame().filter(~is_valid)).height:
        raise InputError(f"{table.origin}: {column} must be {valid}, but a row has {wrong.item(0, 0):g}; rescale it.")
    return pl.lit(values)
