"""Standard spellings of identifiers and names, as polars expressions."""

import polars as pl

from moda_loaders.schema import Family

_GREEK = dict(zip("αβγδεω", ("alpha", "beta", "gamma", "delta", "epsilon", "omega"), strict=True))
_PUNCTUATION = {"\u2032": "'", "\u2019": "'", "\u2013": "-", "\u2212": "-", "\u2010": "-", "[": "(", "]": ")"}
_SAME_WORD = {
    "sulph": "sulf",
    "phosphonato": "phospho",
    "eicos": "icos",
    "butyrate": "butanoate",
    "butyryl": "butanoyl",
    "propionate": "propanoate",
    "propionyl": "propanoyl",
    "valerate": "pentanoate",
}
HAND = r"(^|[ (-])(DL|L|D|\(\d?[RS]\)|\([+-]\))-"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_ENSEMBL = r"ENS[A-Z]*G\d{11}(?:\.\d+(?:_\d+)?)?"
UNIPROT = r"[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2}"


def _curie(text: pl.Expr, pattern: str, prefix: str) -> pl.Expr:
    return pl.lit(prefix) + text.str.to_uppercase().str.extract(f"^(?:{pattern})$")


def gene_curie(text: pl.Expr) -> pl.Expr:
    """The CURIE of an HGNC, MGI, Entrez, Ensembl or UniProt id, without version or isoform; else null."""
    return pl.coalesce(
        _curie(text, r"MGI:(\d+)", "mgi:"),
        _curie(text, r"HGNC:(\d+)", "hgnc:"),
        _curie(text, r"(?:NCBIGENE:|ENTREZ:|HSA:)?(\d+)(?:\.0)?", "ncbigene:"),
        _curie(text, r"(?:ENSEMBL:)?(ENSG\d{11})(?:\.\d+(?:_\d+)?)?", "ensembl:"),
        _curie(text, rf"(?:UNIPROT(?:KB)?:)?({UNIPROT})(?:-\d+|-PRO_\d+)?", "uniprot:"),
    )


def metabolite_curie(text: pl.Expr) -> pl.Expr:
    """The CURIE of a KEGG, HMDB, ChEBI, PubChem or Human-GEM id; null for anything else."""
    return pl.coalesce(
        _curie(text, r"(?:KEGG(?:\.COMPOUND)?:|CPD:)?(C\d{5})", "kegg.compound:"),
        pl.lit("hmdb:HMDB") + _curie(text, r"(?:HMDB:)?HMDB(\d{5,7})", "").str.zfill(7),
        _curie(text, r"CHEBI[:_ ]?(\d+)", "chebi:"),
        _curie(text, r"(?:PUBCHEM(?:\.COMPOUND)?|CID)[:_ ]?(\d+)", "pubchem.compound:"),
        _curie(text, r"(?:HUMANGEM:)?(MAM\d{5})[A-Z]?", "humangem:"),
    )


def enzyme_curie(text: pl.Expr) -> pl.Expr:
    """The CURIE of a full EC number. A partial one (1.1.1.-) names a class and a preliminary one may change: null."""
    return _curie(text, r"(?:EC[: ]?)?(\d\.\d+\.\d+\.\d+)", "ec:")


def mirna_curie(text: pl.Expr) -> pl.Expr:
    """The CURIE of a miRBase accession, mature or precursor; null for anything else."""
    return _curie(text, r"(?:MIRBASE:)?(MI(?:MAT)?\d{7})", "mirbase:")


def identifiers_in(cell: pl.Expr, family: Family) -> pl.Expr:
    """The list of identifiers in a cell, such as `sp|P04637|P53_HUMAN;Q9H3D4` or `GAPDH (2597)`."""
    cell = cell.str.replace_all(r"\b(?:sp|tr)\|([^|;]+)\|[^;]*", "${1}")
    cell = cell.str.replace_all(r"((?:C|HMDB|CHEBI:)\d{3,}) ?[, ] ?", "${1}|").str.replace_all(";|///", "|")
    if family == "gene":
        cell = (
            cell.str.replace(r"^(\S+) ?\((\d+|ENS\S+)\)$", "${1}|${2}")
            .str.replace(rf"^({_ENSEMBL})[_: -]([A-Za-z]\S*)$", "${1}|${2}")
            .str.replace(rf"^(\S+)[_ -]({_ENSEMBL})$", "${1}|${2}")
        )
    if family == "mirna":
        # One probe for several, as in hsa-miR-192-5p/215-5p.
        cell = cell.str.replace_all(r" ?[/+] ?(\d|[a-z]\b)", "|miR-${1}").str.replace_all(r"[/+]", "|")
    return cell.str.split("|")


def r_name(symbol: pl.Expr) -> pl.Expr:
    """A symbol in capitals, as R writes it in a heading: HLA.A, and X2310022B05RIK."""
    return symbol.str.to_uppercase().str.replace_all(r"\W", ".").str.replace(r"^(\d)", "X${1}")


def compound_key(name: pl.Expr) -> pl.Expr:
    """A compound's name without case, spacing or state of charge, so that an acid and its anion are alike."""
    return (
        name.str.to_lowercase()
        .str.replace_many(_GREEK | _PUNCTUATION)
        .str.replace(r"([a-z]{3}) ?\(\d?-\)$| zwitterion(\(\d[+-]\))?$|\*+$", "${1}")
        .str.replace(r"in(?:ium|e) ?\(\d\+\)$", "ine")
        .str.replace_all(r"ic[ _]?acid\b", "ate")
        .str.replace_many(_SAME_WORD)
        # Between digits, and as a final charge (O2- is not O2), a hyphen means something.
        .str.replace_all(r"(\d)-(\d)|-$", "${1}~${2}")
        .str.replace_all(r"[\s_-]", "")
    )


def handless_key(name: pl.Expr) -> pl.Expr:
    """As `compound_key`, and alike for a compound's stereoisomers: without every L-, or else one other descriptor."""
    without_l = name.str.replace_all(r"(^|[ (-])L-", "${1}")
    return compound_key(pl.when(without_l != name).then(without_l).otherwise(name.str.replace(HAND, "${1}")))


def is_rodent_symbol(symbol: pl.Expr) -> pl.Expr:
    """Mouse and rat symbols differ from human ones by letter case alone, which the resolver ignores."""
    return symbol.str.contains(r"^[A-Z][a-z\d]*[a-z][a-z\d.-]*([;|/_]|$)") & ~symbol.str.contains(r"^C(\d+|X|Y)orf")


def is_spreadsheet_date(text: pl.Expr) -> pl.Expr:
    """Whether a spreadsheet has turned a symbol such as MARCH1 into a date."""
    day_first = rf"\d{{1,2}}[-./ ]+{_MONTH}([-./ ]+\d{{2,4}})?"
    month_first = rf"{_MONTH}[-./ ](0\d|\d{{4}})"
    numeric = r"\d{1,4}[-/]\d{1,2}[-/]\d{1,4}([ T][\d:]+)?|\d{1,2}\.\d{1,2}\.\d{2,4}"
    return text.str.contains(rf"(?i)^({day_first}|{month_first}|{numeric})$")
