"""Which species a table is read as, and its features of another, whose genes would pass by name."""

import polars as pl

from moda_loaders.errors import InputError
from moda_loaders.identifiers.orthologues import orthologues_of
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.identifiers.spelling import is_rodent_symbol
from moda_loaders.omics.annotations import LABEL
from moda_loaders.omics.species_signs import FEWEST_TO_JUDGE, FOREIGN_IDS, RAT_IDS, Signs
from moda_loaders.omics.study_file import Species
from moda_loaders.schema import Family

MOUSE = "mouse"
OTHER_SPECIES = "not human"
NOT_MOUSE = "not mouse"
CONTAMINANT = "a decoy or contaminant"
FOREIGN_ACCESSION = "an accession that no human gene has"

_ADD_MGI = "they need a graph with orthologues: run `moda fetch mgi` or add `mgi` to graph.toml, then `moda build`."
_ONLY_TWO = "MODA reads human and mouse data only: replace another species' features with their human orthologues."


def is_mouse(signs: Signs, stated: Species, family: Family, resolver: Resolver, origin: str) -> bool:
    """Whether these are a mouse's features. A statement settles a doubt, but does not stand against proof."""
    has_orthologues = family != "gene" or orthologues_of(resolver).genes.height > 0
    if stated is None:
        return has_orthologues and signs.suggest_mouse
    if stated == MOUSE and not has_orthologues:
        raise InputError(f"{origin}: these are a mouse's genes, so {_ADD_MGI}")
    if stated == MOUSE and signs.prove_another_species:
        raise InputError(f"{origin}: `species` says mouse, but the identifiers are another species'. {_ONLY_TWO}")
    if signs.prove_human if stated == MOUSE else signs.prove_mouse:
        other = "human" if stated == MOUSE else "a mouse's"
        raise InputError(f"{origin}: `species` says {stated}, but the identifiers are {other}; remove `species`.")
    return stated == MOUSE


def not_human(signs: Signs, stated: Species) -> pl.DataFrame:
    """The `position` and `reason` of each feature that is not a human molecule, whatever its name may find."""
    is_case_excused = stated == "human" and signs.is_in_rodent_case
    reason = (
        pl.when(pl.col("says_mouse") | pl.col("other"))
        .then(pl.lit(OTHER_SPECIES))
        .when("contaminant")
        .then(pl.lit(CONTAMINANT))
        # An id of a human gene outweighs the way that its symbol is written.
        .when("human_id")
        .then(None)
        .when(pl.col("rodent_symbol") & (pl.col("mouse_symbol_only") | (not is_case_excused)))
        .then(pl.lit(OTHER_SPECIES))
        .when("unknown_accession")
        .then(pl.lit(FOREIGN_ACCESSION))
    )
    return _verdicts(signs, reason)


def not_mouse(signs: Signs) -> pl.DataFrame:
    """As `not_human`, for a mouse's table, in which keratin and a graft's genes are the strangers."""
    reason = (
        pl.when("contaminant")
        .then(pl.lit(CONTAMINANT))
        .when(pl.col("other") | is_human_among_mouse(signs))
        .then(pl.lit(NOT_MOUSE))
    )
    return _verdicts(signs, reason)


def is_human_among_mouse(signs: Signs) -> pl.Expr:
    """For the rows of `signs`. A symbol such as C3 is in capitals in both species."""
    by_case = pl.col("approved") & pl.col("capitals") & ~pl.col("rodent_symbol") & signs.is_in_rodent_case
    return (pl.col("human_id") | by_case) & ~pl.col("mouse_id")


def _verdicts(signs: Signs, reason: pl.Expr) -> pl.DataFrame:
    return signs.rows.select("position", reason=reason, final=True).drop_nulls("reason")


def refuse_other_species(mapping: pl.DataFrame, family: Family, resolver: Resolver, origin: str) -> None:
    """Refuse a table that was read as human, and has more features of another species than human ones."""
    foreign = mapping.filter(reason=OTHER_SPECIES)[LABEL]
    # Symbols in capitals look human, so a few names that no human gene has must do.
    telling = foreign.filter(foreign.str.contains(FOREIGN_IDS))
    if len(telling) > 0.01 * mapping.height:
        raise _foreign(telling, family, resolver, origin)
    if len(foreign) > mapping["id"].count():
        raise _foreign(foreign, family, resolver, origin)


def refuse_rodent_symbols(symbols: pl.Series, origin: str, resolver: Resolver | None = None) -> None:
    """Refuse a list that was read as human, and whose genes are mostly written as a rodent's are."""
    alike = symbols.to_frame().filter(is_rodent_symbol(pl.first())).to_series()
    if len(alike) >= FEWEST_TO_JUDGE and 2 * len(alike) > len(symbols):
        raise _foreign(alike, "gene", resolver, origin)


def refuse_unread_mouse(mapping: pl.DataFrame, family: Family, origin: str) -> None:
    """Refuse a mouse's table whose kind of identifier MGI's file does not have."""
    if mapping["id"].count():
        return
    if family == "mirna":
        raise InputError(
            f"{origin}: these are a mouse's miRNAs (such as '{mapping[LABEL][0]}'), and a like name does not promise "
            "the human one's sequence or targets. Give an `id_table` with the human miRNA of each that has the same "
            "sequence in miRBase, or leave this omic out."
        )
    if mapping[LABEL].str.starts_with("ENSMUS").any():
        raise InputError(
            f"{origin}: these are a mouse's Ensembl ids, which MGI's orthologues do not list. Add a column headed "
            "`symbol`, or give an `id_table` of these ids and their mouse symbols, from Ensembl's BioMart or your GTF."
        )


def _foreign(examples: pl.Series, family: Family, resolver: Resolver | None, origin: str) -> InputError:
    problem = f"{origin}: these are not human features (such as '{examples[0]}')"
    if family != "gene" or examples.str.contains(RAT_IDS).any():
        return InputError(f"{problem}. {_ONLY_TWO}")
    if resolver is None or orthologues_of(resolver).genes.is_empty():
        return InputError(
            f'{problem}. If they are a mouse\'s, {_ADD_MGI} If they are human, set `species = "human"`. {_ONLY_TWO}'
        )
    return InputError(
        f'{problem}, and not clearly a mouse\'s. Set `species` to "human" or "mouse" to read that species\' rows. '
        f"{_ONLY_TWO}"
    )
