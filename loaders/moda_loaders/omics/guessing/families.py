"""Whether a table's features are genes, metabolites or miRNAs, by what maps and by the forms of the identifiers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moda_loaders.errors import InputError
from moda_loaders.identifiers import spelling
from moda_loaders.identifiers.abbreviations import ABBREVIATIONS
from moda_loaders.identifiers.lipids import is_lipid_shorthand
from moda_loaders.identifiers.resolver import AMBIGUOUS, Resolver
from moda_loaders.omics.annotations import LABEL, NUMBER, Role, role_and_heading
from moda_loaders.omics.features import identify
from moda_loaders.omics.study_file import Identifiers
from moda_loaders.schema import MOLECULES, Family

FAMILIES: tuple[Family, ...] = ("gene", "metabolite", "mirna")
PROBE = r"_at$|^ILMN_\d+$|^A_\d\d_P\d+$"

_FEATURES_TRIED = 400
_LEAST_SHARE = 0.1
_CLEAR_MAJORITY = 0.8
# No metabolome has this many identified compounds.
_WHOLE_GENOME = 5000
_SYMBOL = r"^[A-Z][A-Z\d]+(orf\d+)?([-.][A-Z\d]+)*([;|].*)?$"
# Without a digit, a mouse's symbol looks like any short word.
_MOUSE_SYMBOL = r"^[A-Z][a-z]{1,6}\d[a-z\d-]{0,5}$|\dRik$"
_GENE_ID = (
    rf"{PROBE}|^ENS(MUS)?[GTP]\d{{11}}|^MGI:\d|^[NX][MRP]_\d+|_(HUMAN|MOUSE)\b|^((sp|tr)\|)?({spelling.UNIPROT})\b"
)
_MIRNA = r"(?i)^((hsa|mmu)[-._](mir|let)|(mir|let)[-._]\d|MI(MAT)?\d{7})"
_CHEMICAL_NAME = (
    r"(?i)[a-z]{2}(ate|[aeio]ne|ose|ol|ide|ic[ _.]acid|yl)\b|carnitine|glycero|hydroxy|^(l|d|dl|n|\d(,\d)*)-[a-z]{4}"
)
# In capitals these stand for a metabolite far more often than for a gene.
_METABOLITE_ACRONYM = r"^(d|c)?[ACGU][MDT]P$|^NADP?[H+]?$|^(FAD|GSH|GSSG|GABA|TMAO|ADMA|SDMA)$"
_NO_MOLECULES = Resolver(lambda _: pl.DataFrame(schema=MOLECULES))

_Flags = NDArray[np.bool_]


@dataclass(frozen=True)
class Recognition:
    """The family that the features belong to, or None if they do not say; and the database of any bare numbers."""

    family: Family | None
    numbers_are: str | None = None


def recognise(features: pl.DataFrame, resolver: Resolver | None, origin: str) -> Recognition:
    """Features that fit several families, as C2 and MET do, say nothing. The others must agree."""
    distinct = features.drop_nulls(LABEL).unique(LABEL, maintain_order=True)
    tried = distinct.gather_every(max(1, distinct.height // _FEATURES_TRIED))
    are_numbers = pl.all().str.contains(r"^#?\d+(\.0)?$").fill_null(True)
    is_number = identifying_columns(tried).select(pl.all_horizontal(are_numbers)).to_series()
    named, numbers = tried.filter(~is_number), tried.filter(is_number)

    family = None
    if named.height >= max(1, _LEAST_SHARE * tried.height):
        forms = _by_form(identifying_columns(named))
        family = (resolver and _by_graph(named, forms, resolver, origin)) or _majority(forms)
    # There is no use in asking which omic phosphosites are. As metabolites, nothing else is refused.
    identify(tried, Identifiers(), "metabolite", _NO_MOLECULES, origin)
    if numbers.height < tried.height / 4 or family in ("gene", "mirna"):
        return Recognition(family)
    database = _database_of(numbers, family, resolver, origin) if resolver else None
    if database in ("chebi", "pubchem"):
        return Recognition("metabolite", database)
    labels = distinct[LABEL].cast(pl.Int64, strict=False).drop_nulls().to_numpy()
    is_genome = len(labels) > _WHOLE_GENOME and labels.max() > 10 * len(labels)
    return Recognition(family or ("gene" if database or is_genome else None))


def identifying_columns(features: pl.DataFrame) -> pl.DataFrame:
    """Without descriptions, which name all kinds of molecule, and without numbers that may only count rows."""
    return features.select(
        name for name in features.columns if name == LABEL or role_and_heading(name)[0] in (Role.ID, Role.NAME)
    )


def molecule_share(names: Sequence[str]) -> float:
    """The share of these names that have the form of a molecule's. A series such as S01, S02 has not."""
    table = pl.DataFrame({LABEL: names[-_FEATURES_TRIED:]}, {LABEL: pl.String})
    if len({re.sub(r"\d+", "", name) for name in names}) > len(names) / 3:
        return float(np.any(list(_by_form(table).values()), axis=0).mean())
    text = pl.col(LABEL)
    is_identifier = _is_metabolite_identifier(text) | text.str.contains(_GENE_ID) | text.str.contains(_MIRNA)
    return float(table.select(is_identifier.mean()).item() or 0)


def _is_metabolite_identifier(text: pl.Expr) -> pl.Expr:
    return spelling.metabolite_curie(text).is_not_null() | text.map_elements(is_lipid_shorthand, pl.Boolean)


def _by_form(features: pl.DataFrame) -> dict[Family, _Flags]:
    def in_any_column(test: pl.Expr) -> _Flags:
        flags = [column.to_frame("text").select(test.fill_null(False)).to_series() for column in features]
        return np.asarray(np.any(flags, axis=0))

    text = pl.col("text")
    is_mirna = text.str.contains(_MIRNA)
    is_metabolite_only = _is_metabolite_identifier(text) | text.str.contains(_METABOLITE_ACRONYM)
    is_abbreviation = text.str.to_uppercase().is_in([each.upper() for each in ABBREVIATIONS])
    is_gene_id = (spelling.gene_curie(text).is_not_null() & ~text.str.contains(NUMBER)) | text.str.contains(_GENE_ID)
    is_chemical = text.str.contains(_CHEMICAL_NAME) & ~is_gene_id
    is_symbol = (text.str.contains(_SYMBOL) | text.str.contains(_MOUSE_SYMBOL)) & ~is_chemical
    return {
        "gene": in_any_column((is_gene_id | is_symbol) & ~is_metabolite_only & ~is_mirna),
        "metabolite": in_any_column(is_metabolite_only | is_abbreviation | is_chemical),
        "mirna": in_any_column(is_mirna),
    }


def _by_graph(features: pl.DataFrame, forms: dict[Family, _Flags], resolver: Resolver, origin: str) -> Family | None:
    # Reading a family from the graph takes seconds, so the others are spared where the graph bears out the forms.
    likely = _majority(forms)
    if likely and _maps(features, Identifiers(), likely, resolver, origin).mean() >= 0.5:
        return likely
    claims = {family: _maps(features, Identifiers(), family, resolver, origin) for family in FAMILIES}
    # A graph may lack lipids, or have no metabolites or miRNAs at all, and that makes no gene of C3 or miR-21.
    claims["metabolite"] |= forms["metabolite"] & (claims["gene"] | ~forms["gene"])
    claims["mirna"] |= forms["mirna"]
    claims["gene"] &= ~forms["mirna"]
    # Nor does a chance match among a few names outweigh the forms of all the others.
    return _majority(claims) if np.any(list(claims.values()), axis=0).mean() >= 0.5 else None


def _maps(features: pl.DataFrame, settings: Identifiers, family: Family, resolver: Resolver, origin: str) -> _Flags:
    try:
        mapping = identify(features, settings, family, resolver, origin)
    except InputError:
        # Genes of a species that the graph cannot read are refused, which `moda check` will explain.
        return np.zeros(features.height, bool)
    found = mapping["position"][mapping["id"].notna() | (mapping["reason"] == AMBIGUOUS)]
    return np.isin(np.arange(features.height), found)


def _majority(claims: dict[Family, _Flags]) -> Family | None:
    is_undisputed = np.sum(list(claims.values()), axis=0) == 1
    votes = {family: int((flags & is_undisputed).sum()) for family, flags in claims.items()}
    winner = max(votes, key=votes.__getitem__)
    needed = max(_CLEAR_MAJORITY * sum(votes.values()), _LEAST_SHARE * len(is_undisputed))
    return winner if votes[winner] >= needed else None


def _database_of(numbers: pl.DataFrame, family: Family | None, resolver: Resolver, origin: str) -> str | None:
    """Any list of numbers has some Entrez ids among it, so one database must know most and the others far fewer."""
    shares = {
        "chebi": _maps(numbers, Identifiers(numbers_are="chebi"), "metabolite", resolver, origin).mean(),
        "pubchem": _maps(numbers, Identifiers(numbers_are="pubchem"), "metabolite", resolver, origin).mean(),
        "entrez": 0 if family else _maps(numbers, Identifiers(), "gene", resolver, origin).mean(),
    }
    best, second = sorted(shares, key=shares.__getitem__, reverse=True)[:2]
    least = 0.85 if best == "entrez" else 0.5
    return best if shares[best] >= max(least, 1.5 * shares[second]) else None
