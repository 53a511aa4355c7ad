"""What exports call their values, and what they put around a sample's name."""

import re
from collections.abc import Sequence
from functools import cache

COUNTS = ("expected_count", "NumReads", "est_counts", "unstranded", "read_count", "raw_count", "counts", "count")
# Of those that a file has, the first is read. Each may stand before or after a sample's name in a heading.
DECORATIONS = (
    *("MaxLFQ Intensity", "LFQ intensity", "PG.MaxLFQ", "PG.Quantity", "Reporter intensity corrected"),
    *("Abundances (Normalized)", "Normalized abundance", "Normalised abundance", "Norm. Area", "NPX", "RFU"),
    *("Razor Intensity", "Intensity", "Abundance", "Peak area", "Area", "Peak height", "iBAQ"),
    *COUNTS,
    *("TPM", "FPKM", "RPKM", "CPM"),
    *("MaxLFQ Total Intensity", "MaxLFQ Unique Intensity", "Total Intensity", "Unique Intensity"),
    *("Reporter intensity", "Spectral Count", "Razor Spectral Count", "Total Spectral Count", "Unique Spectral Count"),
)
# These say something else about each sample, and are read only if `values` asks for them.
_BY_REQUEST = ("MS/MS count", "Reporter intensity count", "Abundance Ratio", "Abundances Count", "Peptide count")
# As a whole heading, a plainer word will do.
QUANTITIES = (*DECORATIONS, "Concentration", "Conc", "Quantity", "Expression", "Reads", "Value")

_MAY_BE_DECORATED = re.compile("|".join({re.findall("[a-z]+", each.lower())[-1] for each in DECORATIONS + _BY_REQUEST}))
_GAP = r"[\s_.:|-]+"
_RUN = re.compile(r"(?:.*[/\\])?(?:\[\d+\] )?(?:datafile:)?(.+?)(?:\.(?:raw|d|wiff2?|mzx?ml|dia|htrms|cdf|abf))+", re.I)
_FILE_ENDING = re.compile(
    r"([._-](txt|tsv|csv|tab|xlsx?|gz|bz2|xz|sf|out|genes?|isoforms|results|rsem|quant|abundance|htseq|"
    r"(feature|raw|read|gene|htseq)?counts?|readspergene)|readspergene)+$",
    re.IGNORECASE,
)


def spelled(quantity: str) -> str:
    """A quantity's name without its letter case and punctuation, which R and spreadsheets change."""
    return re.sub(r"[\W_]+", "", quantity.casefold())


def first_quantity(headings: Sequence[str]) -> str | None:
    """Of these headings, the one that is read unless another is asked for."""
    by_spelling = {spelled(heading): heading for heading in reversed(headings)}
    return next((by_spelling[key] for key in map(spelled, QUANTITIES) if key in by_spelling), None)


def is_count(quantity: str) -> bool:
    """Whether values of this name are reads, which some programs share out in fractions."""
    return spelled(quantity) in map(spelled, COUNTS)


def split_heading(heading: str, asked: str | None = None) -> tuple[str, str] | None:
    """The quantity and the sample of a heading such as `ctl1 MaxLFQ Intensity`. The longest quantity holds."""
    if not (asked or _MAY_BE_DECORATED.search(heading.lower())):
        return None
    for quantity, pattern in _patterns(asked):
        if found := pattern.fullmatch(heading):
            return quantity, without_run_file(found[1] or found[2] or "")
    return None


@cache
def _patterns(asked: str | None) -> list[tuple[str, re.Pattern[str]]]:
    patterns = []
    for quantity in sorted((*filter(None, [asked]), *DECORATIONS, *_BY_REQUEST), key=lambda each: -len(spelled(each))):
        words = r"[\W_]*".join(re.findall(r"[^\W_]+", quantity)) + r"\)?"
        patterns.append((quantity, re.compile(rf"{words}(?:{_GAP}(.+))?|(.+?){_GAP}{words}", re.IGNORECASE)))
    return patterns


def without_run_file(name: str) -> str:
    r"""`D:\runs\ctl1.raw` is ctl1."""
    return found[1] if (found := _RUN.fullmatch(name)) else name


def without_file_ending(name: str) -> str:
    """`ctl1.genes.results` and `ctl1_counts.txt.gz` are ctl1."""
    return _FILE_ENDING.sub("", name) or name
