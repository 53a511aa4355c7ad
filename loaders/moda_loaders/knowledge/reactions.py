"""What a reaction says about which metabolite becomes which."""

import polars as pl

from moda_loaders.identifiers.resolver import Resolver

PARTICIPANTS = pl.Schema(
    {"reaction": pl.Int64, "compound": pl.String, "is_product": pl.Boolean, "reversible": pl.Boolean}
)


def conversions(participants: pl.DataFrame, resolver: Resolver) -> pl.DataFrame:
    """CONVERTS_TO links from `PARTICIPANTS` whose compounds are resolved, with the `reaction` that gives each.

    Only a reaction with one substrate and one product, currency aside, gives a link. With more, an equation does not
    say which becomes which, and a compound that could not be identified might be the true partner.
    """
    currency = resolver.molecules("metabolite").filter("currency")["id"].implode()
    main = participants.filter(~pl.col("compound").is_in(currency).fill_null(False))
    sides = (
        main.group_by("reaction")
        .agg(
            pl.col("reversible").first(),
            source=pl.col("compound").filter(~pl.col("is_product")).unique(),
            target=pl.col("compound").filter("is_product").unique(),
        )
        .filter(pl.all_horizontal(pl.col("source", "target").list.len() == 1))
        .with_columns(pl.col("source", "target").list.first())
        .filter(pl.col("source") != pl.col("target"))
    )
    back = sides.filter("reversible").with_columns(source="target", target="source")
    return pl.concat([sides, back]).select("reaction", "source", "target", type=pl.lit("CONVERTS_TO"))
