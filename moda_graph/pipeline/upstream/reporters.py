"""Metabolism as laboratories measure it: which metabolite a measured one reports on, told from names alone."""

import polars as pl

from moda_loaders.identifiers.spelling import compound_key

# Each rule is the pattern of a reporter's key, and the key of what it reports on.
# Enzymes act on acyl-CoAs, which stay in the cell. What is measured is their overflow.
_OF_ACYL_COAS = (
    (r"^(.+yl)(?:carnitine|glycine)$", "${1}coa"),
    (r"^[on](.+yl)(?:carnitine|glycine)$", "${1}coa"),
    (r"^(hydroxy.+yl)(?:carnitine|glycine)$", "3${1}coa"),  # without a locant, laboratories mean beta-oxidation's
    (r"^(.+)ate$", "${1}ylcoa"),
)
# Side products of an amino acid or an oxo acid. One with enzymes of its own has other reasons to change.
_OF_PARENTS = (
    (r"^(?:n2?acetyl|gammaglutamyl)(.+)$", "${1}"),
    (r"^2hydroxy(.+ate)$", "2oxo${1}"),
    (r"^(.+)lactate$", "${1}pyruvate"),
)
_REMARK = r"\**\s+\([^()]*\)\**$"
_HAND = r"(^|[ (-])(?:(?:dl|l|cis|trans|\((?:\d*[rs],?)+\))-)+"
_SAME_WORD = {"coenzymea": "coa", "oyl": "yl", "oate": "ate", "keto": "oxo", "alpha": "2", "beta": "3"}
_SAME_STEM = {"butyr": "butan", "propion": "propan", "valer": "pentan"}
_NAME_COLUMNS = ("name", "other_names", "synonyms")
_SYNONYM = _NAME_COLUMNS.index("synonyms")


def keys_of(metabolites: pl.DataFrame) -> pl.DataFrame:
    """Each `row` of the table with the `key` of its every name, and that name's `rank`, the most official first."""
    names = pl.concat(
        metabolites.with_row_index("row").select("row", name=pl.concat_list(column), rank=pl.lit(rank, pl.Int8))
        for rank, column in enumerate(_NAME_COLUMNS)
        if column in metabolites.columns
    )
    keyed = names.explode("name").drop_nulls().select("row", "rank", key=_key(pl.col("name")))
    return keyed.group_by("row", "key").agg(pl.col("rank").min()).sort("key", "row")


def reported(reporters: pl.DataFrame, known: pl.DataFrame, has_enzymes: pl.Expr) -> pl.DataFrame:
    """Pairs of a `row` of `reporters` and the row of `known` that it reports on, its `parent`. Both are keys."""
    key = pl.col("key")
    # Lists of synonyms hold other compounds' names, so they are a last resort.
    official = reporters.filter(~has_enzymes | (pl.col("rank") < _SYNONYM))
    meant = pl.concat(
        candidates.filter(key.str.contains(pattern)).with_columns(key.str.replace(pattern, parent))
        for candidates, rules in ((official, _OF_ACYL_COAS), (reporters.filter(~has_enzymes), _OF_PARENTS))
        for pattern, parent in rules
    )
    distance = pl.col("rank") + pl.col("rank_right")
    pairs = meant.join(known, on="key").filter(distance == distance.min().over("row"))
    return pairs.select("row", parent="row_right").unique()


def _key(name: pl.Expr) -> pl.Expr:
    """Alike for stereoisomers, and for the spellings of an acyl group."""
    plain = name.str.to_lowercase().str.replace(_REMARK, "").str.replace_all(_HAND, "${1}")
    plain = plain.str.replace_all(r"\((\d+)[ez]\)", "${1}")
    return compound_key(plain).str.replace_many(_SAME_WORD).str.replace_many(_SAME_STEM)
