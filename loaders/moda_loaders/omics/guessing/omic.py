"""Which omic a table holds. For genes, whether it is mRNA or protein."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from moda_loaders.identifiers.spelling import UNIPROT
from moda_loaders.omics.guessing.families import PROBE, identifying_columns
from moda_loaders.omics.guessing.words import words
from moda_loaders.omics.scales import guess_scale
from moda_loaders.omics.study_file import FAMILY_OF_OMIC
from moda_loaders.schema import Family

_PROTEIN_ID = rf"^((sp|tr)\||uniprot:)?({UNIPROT})\b|_(HUMAN|MOUSE)\b|^ENS(MUS)?P\d{{11}}"
_RNA_ID = rf"{PROBE}|^(ensembl:)?ENS(MUS)?[GT]\d{{11}}|^[NX][MR]_\d+|^(ncbigene:)?\d+$"
_NON_CODING = r"^(LINC\d|MIR\d|SNOR[AD]\d|RNU\d|LOC\d|RP11-)|-AS\d$|^Gm\d{4,}$|\dRik$"
_PROTEIN_HEADING = re.compile(r"proteins?|peptides?|lfq|ibaq|psms?|npx|rfu|olink|tmt|spectral|uniprot")
_PEAK_HEADING = re.compile(r"(?i)\b(m/?z|adduct)\b")
_RNA_HEADING = re.compile(r"numreads|tpm|fpkm|rpkm|cpm|bam|transcript|basemean|logcpm")
# The typical gene never has this many reads or TPM, and the typical protein's intensity mostly has.
_INTENSITY = 2**17
_MORE_THAN_A_PROTEOME = 13_000
_MANY_GAPS = 0.02
_EITHER = ("mrna", "protein")


def possible_omics(
    family: Family | None,
    features: pl.DataFrame,
    headings: Sequence[str],
    values: NDArray[np.float64] | None,
    path: Path,
) -> tuple[str, ...]:
    """One omic where the content is clear, and otherwise each that it could be. A table of results has no `values`."""
    if family is None:
        # Peaks that nobody has named are a metabolome's, since a protein has no one m/z.
        are_peaks = any(_PEAK_HEADING.search(heading) for heading in headings)
        return ("metabolite",) if are_peaks and not _by_headings(headings) else tuple(FAMILY_OF_OMIC)
    if family != "gene":
        return (family,)
    if evident := _by_identifiers(features) or _by_headings(headings):
        return (evident,)
    is_rna = _has_rna_ids(features) or _is_transcriptome(features)
    if values is not None:
        scale, typical = (
            guess_scale(values),
            np.nanmedian(np.where(values == 0, np.nan, values)) if np.nanmax(values) else 0,
        )
        if typical > _INTENSITY or (scale == "log2" and typical > np.log2(_INTENSITY)):
            return _EITHER if is_rna else ("protein",)
        # Sequencing gives a zero where mass spectrometry leaves a gap, and both can give ratios.
        if not is_rna and (np.isnan(values).mean() > _MANY_GAPS or scale in ("log_ratio", "standardised")):
            return _EITHER
        is_rna |= scale == "counts"
    # A file's name decides nothing, but one that speaks against the usual reading is a reason to ask.
    return _EITHER if not is_rna and re.search("prote|olink", path.name, re.IGNORECASE) else ("mrna",)


def is_surely_rna(features: pl.DataFrame, values: NDArray[np.float64]) -> bool:
    """Whether there is a sign of RNA, as against no sign of protein."""
    return _has_rna_ids(features) or _is_transcriptome(features) or guess_scale(values) == "counts"


def _share(features: pl.DataFrame, pattern: str) -> float:
    matches = features.select(pl.any_horizontal(pl.all().str.contains(pattern).fill_null(False))).to_series()
    return float(matches.to_numpy().mean())


def _has_rna_ids(features: pl.DataFrame) -> bool:
    return _share(identifying_columns(features), _RNA_ID) > 0.5


def _by_identifiers(features: pl.DataFrame) -> str | None:
    return "protein" if _share(features, _PROTEIN_ID) > 0.5 and not _has_rna_ids(features) else None


def _by_headings(headings: Sequence[str]) -> str | None:
    used = {word for heading in headings for word in (*words(heading), heading.casefold())}
    is_protein, is_rna = any(map(_PROTEIN_HEADING.fullmatch, used)), any(map(_RNA_HEADING.fullmatch, used))
    if is_protein == is_rna:
        return None
    return "protein" if is_protein else "mrna"


def _is_transcriptome(features: pl.DataFrame) -> bool:
    return features.height > _MORE_THAN_A_PROTEOME or _share(features, _NON_CODING) > 0.01
