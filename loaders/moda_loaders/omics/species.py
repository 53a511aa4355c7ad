"""Features of another species, whose genes would pass for human ones by name."""

import polars as pl

from moda_loaders.errors import InputError
from moda_loaders.identifiers.resolver import UNKNOWN, Resolver
from moda_loaders.identifiers.spelling import UNIPROT, gene_curie, is_rodent_symbol
from moda_loaders.omics.annotations import LABEL, Role, role_and_heading
from moda_loaders.schema import Family

OTHER_SPECIES = "not human"
CONTAMINANT = "a decoy or contaminant"
FOREIGN_ACCESSION = "an accession that no human gene has"

_HUMAN = r"(?i)_HUMAN\b|homo sapiens|^human$|OX=9606\b|^9606$"
_CONTAMINANT = r"(?i)(^|[;| ])(con|rev|contam|cont|crap|decoy)(__|[_-](sp\||tr\||[A-Z]\d[A-Z\d]{3}\d))"
_ENTRY_NAME = r"[A-Z\d]{1,10}_[A-Z\d]{3,5}"
_FOREIGN_IDS = (
    r"\bENS[A-Z]{3,4}[GTP]\d{11}|^MGI:\d|^FBgn\d|^WBGene\d|^(mmu|rno|bta|ssc|dre|cel|dme|gga)[-.](mi[rR]|let)"
    r"|(?i:\drik$|^(gm\d{4,}|olfr\d+|trp53\w*|h2-[a-z]{1,2}\d?)$)|^Gm\d+$|^(si|zgc):"
)
_FEWEST_TO_JUDGE = 3


def foreign_rows(columns: pl.DataFrame, family: Family, resolver: Resolver) -> pl.DataFrame:
    """The `position` and `reason` of each feature that is not a human molecule, whatever its name may find."""
    if family == "metabolite":
        return pl.DataFrame(schema={"position": pl.Int64, "reason": pl.String, "final": pl.Boolean})
    signs = pl.concat(_signs(column, family, resolver) for column in columns)
    rows = signs.group_by("position").agg(pl.all().any())
    reason = (
        pl.when("foreign")
        .then(pl.lit(OTHER_SPECIES))
        .when("contaminant")
        .then(pl.lit(CONTAMINANT))
        .when("human")
        .then(None)
        .when("rodent_symbol")
        .then(pl.lit(OTHER_SPECIES))
        .when("unknown_accession")
        .then(pl.lit(FOREIGN_ACCESSION))
    )
    return rows.select("position", reason=reason, final=True).drop_nulls("reason")


def _signs(column: pl.Series, family: Family, resolver: Resolver) -> pl.DataFrame:
    """What one column's cells say about species."""
    role, heading = role_and_heading(column.name)
    cell = pl.col("cell")
    cells = column.to_frame("cell").with_columns(position=pl.int_range(pl.len())).drop_nulls()
    stated = [cell.str.extract_all(rf"\|{_ENTRY_NAME}\b|OS=[A-Z][a-z]+ [a-z]+")]
    if role == Role.SPECIES:
        is_species = any(word in heading.lower() for word in ("organism", "species"))
        stated.append(cell.str.extract_all(r"[^;|]+" if is_species else rf"^{_ENTRY_NAME}$"))
    else:
        stated.append(cell.str.extract_all(r"\b[A-Z\d]{1,10}_(?:BOVIN|MOUSE|RAT|PIG|YEAST|ECOLI|CHICK|HORSE|RABIT)\b"))
    says_other = pl.concat_list(stated).list.eval(~pl.element().str.contains(_HUMAN)).list.any()
    is_identifier = role in (Role.ID, Role.NAME)
    is_gene = is_identifier and family == "gene"
    # An id of a human gene outweighs the way that its symbol is written.
    first_id = gene_curie(cell.str.extract(r"^(?:(?:sp|tr)\|)?([^;| ]+)"))
    cells = cells.with_columns(value=first_id if is_gene else pl.lit(None, pl.String))
    known = resolver.resolve(cells["value"], "gene") if cells["value"].count() else None
    known_ids = [] if known is None else known.filter(pl.col("reason").ne_missing(UNKNOWN))["value"].to_list()
    is_known = pl.col("value").is_in(known_ids).fill_null(False)
    # Reviewed accessions start with O, P or Q, and HGNC lists the human ones. A graph may list none at all.
    is_lone_accession = cell.str.contains(rf"^((sp|tr)\|)?({UNIPROT})(-\d+)?(\|.*)?$")
    is_reviewed = pl.col("value").str.contains("^uniprot:[OPQ]") & is_lone_accession
    return cells.select(
        "position",
        foreign=says_other | (cell.str.contains(_FOREIGN_IDS) & is_identifier),
        contaminant=cell.str.contains(_CONTAMINANT) & is_identifier,
        human=cell.str.contains(_HUMAN) | is_known,
        rodent_symbol=is_rodent_symbol(cell) & ~cell.str.contains(" ") & ~cell.str.contains(r"^[a-zA-Z]+:") & is_gene,
        unknown_accession=(is_reviewed & ~is_known & (is_reviewed & is_known).any()).fill_null(False),
    )


def refuse_other_species(mapping: pl.DataFrame, origin: str) -> None:
    """Refuse a table with more features of another species than human ones."""
    foreign = mapping.filter(reason=OTHER_SPECIES)[LABEL]
    # Symbols in capitals look human, so a few names that only a mouse has must do.
    only_mouse = foreign.filter(foreign.str.contains(_FOREIGN_IDS))
    if len(only_mouse) > 0.01 * mapping.height:
        raise _not_human(only_mouse[0], origin)
    if len(foreign) > mapping["id"].count():
        raise _not_human(foreign[0], origin)


def refuse_rodent_symbols(symbols: pl.Series, origin: str) -> None:
    """Refuse a list of genes that are mostly written as a mouse's are."""
    alike = symbols.to_frame().filter(is_rodent_symbol(pl.first())).to_series()
    if len(alike) >= _FEWEST_TO_JUDGE and 2 * len(alike) > len(symbols):
        raise _not_human(alike[0], origin)


def _not_human(example: str, origin: str) -> InputError:
    return InputError(
        f"{origin}: these are not human features, but a mouse's or another species' (such as '{example}'), and MODA "
        "reads human data only. Map them to human orthologues first. If they are human, write the symbols in capitals."
    )
