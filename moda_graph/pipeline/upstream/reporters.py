"""Metabolism as laboratories measure it: which metabolite a measured one reports on, told from names alone.

Enzymes act on acyl-CoAs, which stay in the cell and are seldom measured. What is measured is their overflow.
"""

import polars as pl

from moda_loaders.identifiers.spelling import compound_key

# On keys: the pattern of a reporter, and what it reports on.
RULES = {
    "acyl conjugate": (r"^[on]?(.+yl)(?:carnitine|glycine)$", "${1}coa"),
    "acyl conjugate of an o- or n- acid": (r"^(.+yl)(?:carnitine|glycine)$", "${1}coa"),
    "free acid": (r"^(.+)ate$", "${1}ylcoa"),
    "amino acid conjugate": (r"^(?:n2?acetyl|gammaglutamyl)(.+)$", "${1}"),
    "reduced oxo acid": (r"^(.*)2hydroxy(.+ate)$", "${1}2oxo${2}"),
    "aryl lactate": (r"^(.+)lactate$", "${1}pyruvate"),
}
_REMARK = r"\s+\([^()]*\)\**$"
_HAND = r"(^|[ (-])(?:(?:dl|l|cis|trans|\((?:\d*[rs],?)+\))-)+"
_SAME_WORD = {"coenzymea": "coa", "oyl": "yl", "oate": "ate", "keto": "oxo", "beta": "3", "alpha": "2"}
_SAME_STEM = {"butyr": "butan", "propion": "propan", "valer": "pentan"}


def key_of(name: pl.Expr) -> pl.Expr:
    """Alike for stereoisomers, and for the spellings of an acyl group."""
    plain = name.str.to_lowercase().str.replace(_REMARK, "").str.replace_all(_HAND, "${1}")
    plain = plain.str.replace_all(r"\((\d+)[ez]\)", "${1}")
    return compound_key(plain).str.replace_many(_SAME_WORD).str.replace_many(_SAME_STEM)


def keys_of(metabolites: pl.DataFrame) -> pl.DataFrame:
    """Each `node` with the `key` of its every name, and that name's `rank`: official names come before synonyms."""
    names = pl.concat(
        metabolites.select("node", name=pl.concat_list(column), rank=pl.lit(rank, pl.Int8))
        for rank, column in enumerate(("name", "other_names", "synonyms"))
    )
    keyed = names.explode("name").drop_nulls().select("node", "rank", key=key_of(pl.col("name")))
    return keyed.group_by("node", "key").agg(pl.col("rank").min())


def reported(reporters: pl.DataFrame, known: pl.DataFrame) -> pl.DataFrame:
    """Pairs of a `reporter` and the `node` that it reports on. `reporters` has keys and ranks, as `known` has."""
    key = pl.col("key")
    meant = pl.concat(
        reporters.filter(key.str.contains(pattern)).with_columns(key.str.replace(pattern, parent))
        for pattern, parent in RULES.values()
    )
    # Lists of synonyms hold isomers' names, so only the most official match counts.
    distance = pl.col("rank") + pl.col("rank_right")
    pairs = meant.join(known, on="key").filter(distance == distance.min().over("reporter"))
    return pairs.select("reporter", "node").unique().sort("reporter", "node")
