"""Mouse genes. They are no nodes: each is one of the `xrefs` of its human orthologues."""

from functools import lru_cache

import polars as pl

from moda_loaders.identifiers.resolver import UNKNOWN, Resolver
from moda_loaders.identifiers.spelling import gene_curie
from moda_loaders.schema import MOLECULES, conform

SEVERAL_ORTHOLOGUES = "several human orthologues"
SHARED_ORTHOLOGUE = "several mouse genes share its human orthologue"
NO_ORTHOLOGUE = "no known human orthologue"

BY_ORTHOLOGUE = " (mouse orthologue)"
_PREFIX = "mouse:"
_ONE_TO_ONE, _ONE_TO_MANY, _MANY_TO_ONE = "one-to-one", "one-to-many", "many-to-one"
_REASONS = {_ONE_TO_ONE: None, _ONE_TO_MANY: SEVERAL_ORTHOLOGUES, _MANY_TO_ONE: SHARED_ORTHOLOGUE}


def orthologue_xref(symbol: pl.Expr, ids: pl.Expr, *, human_genes: pl.Expr, mouse_genes: pl.Expr) -> pl.Expr:
    """A mouse gene as the graph keeps it: `mouse:Trp53 one-to-one mgi:98834 ncbigene:22059 uniprot:P02340`."""
    relation = (
        pl.when(human_genes > 1)
        .then(pl.lit(_ONE_TO_MANY))
        .when(mouse_genes > 1)
        .then(pl.lit(_MANY_TO_ONE))
        .otherwise(pl.lit(_ONE_TO_ONE))
    )
    curies = ids.list.eval(gene_curie(pl.element())).list.join(" ")
    return pl.concat_str(_PREFIX + symbol, relation, curies, separator=" ")


class Orthologues:
    """The mouse genes of a graph. `resolver` is the graph's own, but with these for its genes, and `approved` the
    graph's own without the aliases that a mouse's symbol might match."""

    def __init__(self, human: Resolver) -> None:
        xrefs = human.molecules("gene").select("id", "xrefs").explode("xrefs")
        words = pl.col("xrefs").str.strip_prefix(_PREFIX).str.split(" ")
        self.genes = (
            xrefs.filter(pl.col("xrefs").str.starts_with(_PREFIX))
            .group_by("xrefs")
            .agg(humans=pl.col("id").sort())
            .with_columns(words=words)
            .select(
                "humans",
                symbol=pl.col("words").list.get(0),
                relation=pl.col("words").list.get(1),
                id=pl.col("words").list.get(2),
                xrefs=pl.col("words").list.slice(3),
            )
        )
        self.resolver = Resolver(
            lambda family: conform(self.genes, MOLECULES) if family == "gene" else human.molecules(family)
        )
        self.approved = Resolver(
            lambda family: conform(human.molecules(family).drop("other_names", "synonyms"), MOLECULES)
        )

    def in_human(self, answers: pl.DataFrame) -> pl.DataFrame:
        """`answers` with human genes for the mouse genes in `id` and `candidates`. Only one to one is a match."""
        genes = self.genes.select(
            "id", "humans", doubt=pl.col("relation").replace_strict(_REASONS, return_dtype=pl.String)
        )
        rows = answers.with_row_index("row")
        candidates = (
            rows.select("row", id="candidates")
            .explode("id")
            .join(genes, on="id")
            .explode("humans")
            .group_by("row")
            .agg(disputed=pl.col("humans").unique().sort())
        )
        is_sure = pl.col("doubt").is_null()
        how = pl.col("matched_by") + pl.when(pl.col("humans").is_null()).then(pl.lit("")).otherwise(
            pl.lit(BY_ORTHOLOGUE)
        )
        return (
            rows.join(genes, on="id", how="left", maintain_order="left")
            .join(candidates, on="row", how="left", maintain_order="left")
            .with_columns(
                id=pl.when(is_sure).then(pl.coalesce(pl.col("humans").list.first(), "id")),
                reason=pl.coalesce("doubt", pl.col("reason").replace(UNKNOWN, NO_ORTHOLOGUE)),
                candidates=pl.when(is_sure).then(pl.coalesce("disputed", "candidates")).otherwise("humans"),
            )
            .with_columns(matched_by=pl.when(pl.col("id").is_not_null()).then(how))
            .select(answers.columns)
        )


@lru_cache(maxsize=1)
def orthologues_of(resolver: Resolver) -> Orthologues:
    """A graph that was built without `mgi` has none."""
    return Orthologues(resolver)
