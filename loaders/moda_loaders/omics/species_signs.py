"""What features' identifiers say about their species."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from moda_loaders.identifiers.orthologues import orthologues_of
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.identifiers.spelling import UNIPROT, gene_curie, identifiers_in, is_rodent_symbol, r_name
from moda_loaders.omics.annotations import Role, role_and_heading
from moda_loaders.schema import Family

_HUMAN = r"(?i)_HUMAN\b|homo sapiens|^human$|OX=9606\b|^9606$"
_MOUSE = r"(?i)_MOUSE\b|mus musculus|^mouse$|OX=10090\b|^10090$"
_CONTAMINANT = r"(?i)(^|[;| ])(con|rev|contam|cont|crap|decoy)(__|[_-](sp\||tr\||[A-Z]\d[A-Z\d]{3}\d))"
_ENTRY_NAME = r"[A-Z\d]{1,10}_[A-Z\d]{3,5}"
_MOUSE_IDS = (
    r"ENSMUS[GTP]\d{11}|^MGI:\d|^mmu[-._](mi[rR]|let)"
    r"|(?i:\drik$|^(gm\d{4,}|olfr\d+|trp53\w*|h2[-.][a-z]{1,2}\d?)$)|^Gm\d+$"
)
RAT_IDS = r"ENSRNO[GTP]\d{11}|^RGD:?\d{4,}|^RT1[-.]|^AABR0\d|^Olr\d{2,}$|^rno[-._](mi[rR]|let)"
FOREIGN_IDS = (
    rf"{_MOUSE_IDS}|{RAT_IDS}|\bENS[A-Z]{{3,4}}[GTP]\d{{11}}|^FBgn\d|^WBGene\d|^(si|zgc):"
    r"|^(bta|ssc|dre|cel|dme|gga)[-.](mi[rR]|let)"
)
FEWEST_TO_JUDGE = 3
_CLEAR_LEAD = 3
_LEAST_TELLING = 0.01  # of the features
_LEAST_KNOWN = 0.15  # of a mouse's genes; most of a genome's are non-coding, and have no orthologue
_MOST_STRAYS = 0.05  # a mouse's non-coding genes may have a human symbol and no listed orthologue


@dataclass(frozen=True)
class Signs:
    """A row of flags for each feature, by its `position`, and what they say together."""

    rows: pl.DataFrame

    @cached_property
    def _counts(self) -> dict[str, int]:
        human_id, mouse_id = pl.col("human_id"), pl.col("mouse_id")
        cased, capitals = pl.col("rodent_symbol") & ~human_id, pl.col("approved") & ~pl.col("rodent_symbol")
        # A stray `Trp53` among symbols in capitals says nothing about them.
        is_telling = ~cased | (cased.sum() >= capitals.sum())
        flags = {
            "all": pl.repeat(True, pl.len()),
            "cased": cased,
            "capitals": capitals | human_id,
            "mouse": (mouse_id | pl.col("mouse_symbol_only")) & ~human_id & is_telling,
            "human": (human_id | (pl.col("approved") & ~pl.col("mouse_symbol"))) & ~mouse_id,
            "known_as_mouse": pl.col("mouse_symbol") | mouse_id,
            "mouse_id": mouse_id,
            "rat": pl.col("rat"),
            "other": pl.col("other") | (pl.col("mouse_symbol") & pl.col("numbered") & ~mouse_id & ~human_id),
        }
        return self.rows.filter(~pl.col("contaminant")).select(**flags).sum().row(0, named=True)

    @property
    def is_in_rodent_case(self) -> bool:
        return self._counts["cased"] > self._counts["capitals"]

    @property
    def prove_mouse(self) -> bool:
        """By ids and symbols that only a mouse has."""
        count = self._counts
        return count["mouse"] > max(_CLEAR_LEAD * count["human"], _LEAST_TELLING * count["all"])

    @property
    def prove_human(self) -> bool:
        count = self._counts
        return count["human"] >= max(_CLEAR_LEAD * count["mouse"], FEWEST_TO_JUDGE) and not self.is_in_rodent_case

    @property
    def prove_another_species(self) -> bool:
        """A rat's symbols are mostly a mouse's too, so it is told by the few that are not, or by the ids beside."""
        count = self._counts
        return count["rat"] > count["mouse_id"] or count["other"] > max(
            count["all"] / 2, _CLEAR_LEAD * count["mouse_id"]
        )

    @property
    def suggest_mouse(self) -> bool:
        count = self._counts
        is_written_so = count["cased"] >= max(FEWEST_TO_JUDGE, _CLEAR_LEAD * count["capitals"])
        fits = count["human"] <= count["mouse"] + _MOST_STRAYS * count["cased"]
        is_known = count["known_as_mouse"] > _LEAST_KNOWN * count["all"]
        # A graft's table has both species.
        is_mixed = min(count["cased"], count["capitals"]) >= max(FEWEST_TO_JUDGE, count["cased"] / _CLEAR_LEAD)
        is_mouse_alone = is_known and not is_mixed and not self.prove_another_species
        return (self.prove_mouse or (is_written_so and fits)) and is_mouse_alone


def signs_of(columns: pl.DataFrame, family: Family, resolver: Resolver) -> Signs:
    """The signs in any column of a table of features."""
    signs = pl.concat(
        (_statements(column, family).hstack(_look_up(column, family, resolver)) for column in columns), how="vertical"
    )
    return Signs(
        signs.fill_null(False)
        .group_by("position")
        .agg(pl.all().any())
        .with_columns(
            human_id=pl.col("human_id") | pl.col("says_human"), mouse_id=pl.col("mouse_id") | pl.col("says_mouse")
        )
    )


def _statements(column: pl.Series, family: Family) -> pl.DataFrame:
    """What each cell says by its words and its form."""
    role, heading = role_and_heading(column.name)
    cell = pl.col("cell")
    stated = [cell.str.extract_all(rf"\|{_ENTRY_NAME}\b|OS=[A-Z][a-z]+ [a-z]+")]
    if role == Role.SPECIES:
        is_species = any(word in heading.lower() for word in ("organism", "species"))
        stated.append(cell.str.extract_all(r"[^;|]+" if is_species else rf"^{_ENTRY_NAME}$"))
    else:
        stated.append(cell.str.extract_all(r"\b[A-Z\d]{1,10}_(?:BOVIN|MOUSE|RAT|PIG|YEAST|ECOLI|CHICK|HORSE|RABIT)\b"))
    is_identifier = role in (Role.ID, Role.NAME)
    is_symbol = ~cell.str.contains(" |^[a-zA-Z]+:") & (is_identifier and family == "gene")
    species = pl.concat_list(stated)
    mouse_form = cell.str.contains(_MOUSE_IDS) & is_identifier
    return column.to_frame("cell").select(
        position=pl.int_range(pl.len()),
        says_human=cell.str.contains(_HUMAN),
        says_mouse=species.list.eval(pl.element().str.contains(_MOUSE)).list.any() | mouse_form,
        other=species.list.eval(~pl.element().str.contains(f"{_HUMAN}|{_MOUSE}")).list.any()
        | (cell.str.contains(FOREIGN_IDS) & is_identifier & ~mouse_form),
        rat=cell.str.contains(rf"{RAT_IDS}|^Tp[567]3") & is_identifier,
        contaminant=cell.str.contains(_CONTAMINANT) & is_identifier,
        rodent_symbol=is_rodent_symbol(cell) & is_symbol,
        capitals=cell.str.contains(r"^[A-Z][^a-z]*[A-Z][^a-z]*$") & is_symbol,
    )


def _look_up(column: pl.Series, family: Family, resolver: Resolver) -> pl.DataFrame:
    """Whose id and whose symbol each cell has, by the graph."""
    names = ("human_id", "mouse_id", "numbered", "approved", "mouse_symbol", "mouse_symbol_only", "unknown_accession")
    if family != "gene" or role_and_heading(column.name)[0] not in (Role.ID, Role.NAME):
        return pl.select(pl.repeat(False, len(column)).alias(name) for name in names)
    cell, value, symbol, part = pl.col("cell"), pl.col("value"), pl.col("symbol"), pl.element()
    parts = identifiers_in(cell, family)
    cells = column.to_frame("cell").with_columns(
        value=gene_curie(parts.list.first().str.extract(r"^\S+", 0)),
        symbol=r_name(parts.list.filter(~part.str.contains(r"^(ENS[A-Z]+)?\d+([._]\d+)*$")).list.first()),
    )
    human, mouse = resolver.molecules("gene"), orthologues_of(resolver)

    def is_id_in(genes: Resolver) -> pl.Expr:
        known = genes.curies("gene") if cells["value"].count() else pl.Series(dtype=pl.String)
        return value.is_in(known.implode()).fill_null(False)

    def is_among(symbols: pl.Series) -> pl.Expr:
        return symbol.is_in(symbols.to_frame().select(r_name(pl.first())).to_series().implode())

    cells = cells.with_columns(
        human_id=is_id_in(resolver),
        mouse_id=is_id_in(mouse.resolver),
        approved=is_among(human["symbol"]),
        mouse_symbol=is_among(mouse.genes["symbol"]),
    )
    # In capitals, a mouse's symbol may as well be a human alias.
    unapproved = pl.col("mouse_symbol") & ~pl.col("approved")
    aliases = resolver.bearers(cells.filter(unapproved)["cell"], "gene")["value"]
    # Reviewed accessions start with O, P or Q, and HGNC lists the human ones. A graph may list none at all.
    is_reviewed = value.str.contains("^uniprot:[OPQ]") & cell.str.contains(rf"^((sp|tr)\|)?({UNIPROT})(-\d+)?(\|.*)?$")
    return cells.with_columns(
        numbered=value.str.contains("^(ncbigene|uniprot):") & (role_and_heading(column.name)[0] == Role.ID),
        mouse_symbol_only=unapproved & (is_rodent_symbol(cell) | ~cell.is_in(aliases.implode())),
        unknown_accession=is_reviewed & ~pl.col("human_id") & (is_reviewed & pl.col("human_id")).any(),
    ).select(names)
