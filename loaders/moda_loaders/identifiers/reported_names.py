"""Metabolite names as laboratories report them: with a remark after, and without the hand that a database gives."""

from collections.abc import Callable

import polars as pl

from moda_loaders.identifiers.spelling import compound_key, metabolite_curie

# An abbreviation or one chain, as in "glutathione (GSH)" and "oleate (18:1n9)". Two chains make a species of a class.
_REMARK = r"^(.*[A-Za-z]{5}.*?)[ _]+[(\[][^/+]*[)\]]\**$"
_NAMES_AN_ISOMER = r"(?i)\bor\b|isobar|\(n\d"
_HAND = r"(^|[ (-])(DL|L|D|\(\d?[RS]\)|\([+-]\))-"
_VALUE = pl.col("value")


def as_reported(
    answers: pl.DataFrame, molecules: pl.DataFrame, resolve: Callable[[pl.Series], pl.DataFrame]
) -> pl.DataFrame:
    """Improve the resolver's `answers` for names.

    An assay does not tell the hands apart. So a name without one, which finds no molecule with neighbours, means the
    one hand that has some. A name with a hand is never changed.
    """
    connected = molecules.filter(pl.col("degree") > 0)
    names = answers.filter(metabolite_curie(_VALUE.str.strip_chars()).is_null()).join(connected, on="id", how="anti")
    if names.is_empty():
        return answers
    is_unknown = pl.col("id").is_null() & pl.col("candidates").is_null()
    names = names.with_columns(
        plain=pl.coalesce(
            pl.when(is_unknown & ~_VALUE.str.contains(_NAMES_AN_ISOMER)).then(_VALUE.str.extract(_REMARK)), _VALUE
        )
    )
    names = names.select("value", "plain").join(resolve(names["plain"]).rename({"value": "plain"}), on="plain")

    forms = (
        connected.select(human="id", text=pl.concat_list("name", "other_names"))
        .explode("text")
        .select("human", key=compound_key(pl.col("text").str.replace(_HAND, "${1}")))
        .unique()
        .filter(pl.col("key").is_unique())
    )
    is_settled = pl.col("id").is_in(connected["id"].implode()).fill_null(False)
    key = pl.when(~pl.col("plain").str.contains(f"(?i){_HAND}") & ~is_settled)
    names = names.with_columns(key=key.then(compound_key(pl.col("plain")))).join(forms, on="key", how="left")
    unsettled = pl.when(pl.col("human").is_null())
    improved = names.select(
        "value", id=pl.coalesce("human", "id"), reason=unsettled.then("reason"), candidates=unsettled.then("candidates")
    )
    return pl.concat([answers.join(improved, on="value", how="anti"), improved])
