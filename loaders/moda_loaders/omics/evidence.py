"""A feature's columns as evidence: each votes for a molecule, and agreement wins."""

import polars as pl

from moda_loaders.identifiers.lipids import is_lipid_shorthand
from moda_loaders.identifiers.resolver import AMBIGUOUS, UNKNOWN, Resolver
from moda_loaders.identifiers.spelling import HAND, handless_key, identifiers_in, metabolite_curie
from moda_loaders.omics.annotations import NUMBER, Role, role_and_heading
from moda_loaders.schema import Family

BARE_NUMBER = "a bare number, of no stated database"
CONFLICT = "its columns name different molecules"

# What a cell adds to a molecule's support. Only the order matters: a name beats a bare number, and a weak vote
# beats a mention; two cells beat one.
_VOTE = 10
_WEAK_VOTE = 8  # a bare number, or an id that several features share, as a lipid class's
_MENTION = 5  # one of a cell's candidates, or a former or shared name
_FEWEST_TO_JUDGE = 3
_SCHEMA = pl.Schema(
    {"position": pl.Int64(), "id": pl.String(), "reason": pl.String(), "candidates": pl.List(pl.String)}
)


def weigh_columns(columns: pl.DataFrame, family: Family, resolver: Resolver, number_prefix: str) -> pl.DataFrame:
    """Per feature that has any cell: its `id` and the columns it was `matched_by`, or a `reason` and `candidates`."""
    used = [column for column in columns if role_and_heading(column.name)[0] != Role.SPECIES]
    answers = {column.name: _read_column(column, family, resolver, number_prefix) for column in used}
    votes = {column.name: _votes(column, answers[column.name], family, resolver, len(used) > 1) for column in used}
    for name in [name for name in votes if _is_discredited(name, votes)]:
        del votes[name]
        answers[name] = answers[name].select("position", reason=pl.lit(BARE_NUMBER))
    decided = _count(pl.concat(votes.values()), family, resolver)
    # Of several failures, the one that says most is reported.
    failures = pl.concat([pl.DataFrame(schema=_SCHEMA), *answers.values()], how="diagonal")
    failures = failures.join(decided, on="position", how="anti")
    failures = failures.sort(pl.col("reason") == BARE_NUMBER, pl.col("reason") == UNKNOWN, maintain_order=True)
    return pl.concat([decided, failures.unique("position", keep="first")], how="diagonal")


def _votes(
    column: pl.Series, answers: pl.DataFrame, family: Family, resolver: Resolver, has_company: bool
) -> pl.DataFrame:
    role, heading = role_and_heading(column.name)
    cells = column.to_frame("value").with_columns(position=pl.int_range(pl.len()))
    is_class_id = (pl.len().over("id") > 1) & (role == Role.ID and family == "metabolite")
    weight = pl.when(is_class_id | (role == Role.NUMBERS)).then(_WEAK_VOTE).otherwise(_VOTE)
    supported = [answers.drop_nulls("id").select("position", "id", weight=weight)]
    if has_company:
        mentioned = answers.select("position", id="candidates").explode("id").drop_nulls()
        if role == Role.NAME:
            bearers = cells.join(resolver.bearers(column, family), on="value").select("position", "id")
            mentioned = pl.concat([mentioned, bearers])
        supported.append(mentioned.with_columns(weight=_MENTION))
    votes = pl.concat(supported).unique(["position", "id"], keep="first").join(cells, on="position")
    return votes.with_columns(heading=pl.lit(heading), is_name=role == Role.NAME, is_sure=pl.col("weight") > _MENTION)


def _is_discredited(name: str, votes: dict[str, pl.DataFrame]) -> bool:
    """Numbers that mostly contradict the other columns count rows or protein groups. Unheaded, they must agree."""
    own = votes[name].filter("is_sure", pl.col("value").str.contains(r"^(\w+:|CID)?\d+(\.0)?$"))
    role, _ = role_and_heading(name)
    if role == Role.NAME or len(votes) == 1:
        return False
    others = pl.concat(each for other, each in votes.items() if other != name)
    compared = own.join(others, on="position", how="semi").height
    agreed = own.join(others, on=["position", "id"], how="semi").height
    return 2 * agreed <= compared and (role == Role.NUMBERS or compared >= _FEWEST_TO_JUDGE)


def _count(votes: pl.DataFrame, family: Family, resolver: Resolver) -> pl.DataFrame:
    """The molecule with the most support, or a conflict; nothing for a feature that no column is sure of."""
    support = votes.group_by("position", "id").agg(
        pl.col("weight").sum(),
        matched_by=pl.col("heading").filter("is_sure").sort().str.join(", "),
        is_plain_name=(pl.col("is_name") & pl.col("is_sure") & ~pl.col("value").str.contains(HAND)).any(),
    )
    support = support.filter(pl.col("matched_by") != "")
    if family == "metabolite":
        # Published ids often give the D form of what an assay cannot tell apart, and the name does not claim it.
        stems = resolver.molecules(family).select("id", "name").join(support, on="id")
        stems = stems.with_columns(stem=handless_key(pl.col("name")))
        support = stems.filter(pl.col("is_plain_name") | ~pl.col("is_plain_name").any().over("position", "stem"))
    best = support.filter(pl.col("weight") == pl.col("weight").max().over("position"))
    # One cell gives several molecules only where it names a miRNA's precursor.
    is_agreed = pl.col("matched_by").n_unique().over("position") == 1
    conflicts = best.filter(~is_agreed).group_by("position").agg(candidates=pl.col("id").sort())
    return pl.concat(
        [
            best.filter(is_agreed).select("position", "id", "matched_by"),
            conflicts.with_columns(reason=pl.lit(CONFLICT)),
        ],
        how="diagonal",
    )


def _read_column(column: pl.Series, family: Family, resolver: Resolver, number_prefix: str) -> pl.DataFrame:
    """Each cell's molecule. A cell may list several identifiers, which count only if they agree."""
    cell = pl.col("cell")
    listed = identifiers_in(cell, family)
    cells = column.to_frame("cell").with_columns(position=pl.int_range(pl.len())).drop_nulls()
    if family == "metabolite":
        # A semicolon is part of the name in lipid shorthand, and inside brackets.
        is_lipid = pl.Series(map(is_lipid_shorthand, cells["cell"]), dtype=pl.Boolean)
        listed = pl.when(cell.str.contains(r"[(\[][^)\]]*;") | is_lipid).then(pl.concat_list(cell)).otherwise(listed)
    parts = cells.select("position", value=listed).explode("value")
    parts = parts.with_columns(pl.col("value").str.strip_chars().str.replace(NUMBER, number_prefix + "${1}"))
    parts = parts.join(resolver.resolve(parts["value"], family, measured=True), on="value")
    is_bare = pl.col("value").str.contains(r"^#?\d+$" if family != "gene" else r"^#\d+$")
    per_value = parts.group_by("position", "value").agg(
        pl.col("candidates").first(),
        ids=pl.col("id").drop_nulls().unique().sort(),
        reason=pl.when(is_bare).then(pl.lit(BARE_NUMBER)).otherwise("reason").first(),
    )
    is_known = pl.col("ids").list.len() > 0
    known = per_value.filter(is_known).unique(["position", "ids"])
    agreed = known.filter(pl.len().over("position") == 1)
    if family in ("metabolite", "mirna"):
        # Beside a name that is not known, a known one is only one of the feature's candidates.
        is_name = metabolite_curie(pl.col("value")).is_null() & (pl.col("value") != "")
        if family == "mirna":
            is_name = pl.col("value").str.contains(r"(?i)(mir|let)[-._]")
        doubted = per_value.filter((is_name & ~is_known).any().over("position"), is_known, is_name)
        agreed = agreed.join(doubted, on="position", how="anti")
    disputed = (
        known.join(agreed, on="position", how="anti")
        .explode("ids")
        .group_by("position")
        .agg(candidates=pl.col("ids").unique().sort())
    )
    unknown = per_value.join(known, on="position", how="anti").sort("reason", "value").unique("position", keep="first")
    return pl.concat(
        [
            agreed.select("position", id="ids").explode("id"),
            disputed.with_columns(reason=pl.lit(AMBIGUOUS)),
            unknown.select("position", "reason", "candidates"),
        ],
        how="diagonal",
    ).select(_SCHEMA.names())
