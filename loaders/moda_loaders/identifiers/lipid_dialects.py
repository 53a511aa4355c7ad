"""Vendors' and laboratories' names of lipids, rewritten as the shorthand that pygoslin reads."""

import re
from collections.abc import Callable

from moda_loaders.identifiers.lipids import is_lipid_shorthand

_CHAIN = r"\d{1,2}:\d{1,2}"
_LABELLED = re.compile(r"(?<![A-Za-z])[dD]\d{1,2}(?![\d:])|13C|\[2\]H|(?<![A-Za-z])(?i:is|istd|std|splash)(?![A-Za-z])")
# An adduct, a polarity, a retention time or an isomer's letter or number.
_ASSAY_SUFFIX = re.compile(
    r"([ _;,]*\[M[+-][^\]]*\]\d?[+-]?|[ _]?[+-](H|Na|K|NH4|Cl|HCOO|CH3COO|Ac|H-H2O)[+-]?|[ _-]\(?(?i:pos|neg)\)?"
    r"|[ _]?@[\d.]+|[ _]\d+\.\d+|[_-][A-F]|[(\[]([a-f\d]|sn1)[)\]]|[ *])+$"
)
_ALTERNATIVE = re.compile(rf" ?(?:[|;]|(?<=\))/| or ) ?(?=[A-Za-z][\w-]*[ (][\w-]*?{_CHAIN})")
# MS-DIAL gives the sum and then its chains: PC 34:1|PC 16:0_18:1.
_SUM_BEFORE_CHAINS = re.compile(rf"^(\S+) ([OP]-)?{_CHAIN}(;\w+)?\|(?=\1 \S*\d[;\w]*[_/]\d)")
_OMEGA = re.compile(r"(?<=\d)(n\d+( or n?\d+)?|\(n-?\d+\))| \[\d\]")
_SPHINGOLIPID = r"SM|Cer|CerP|(?:Hex[23]?|Glc|Gal|Lac)Cer"
_SYNONYMS = {
    "HCER": "HexCer",
    "LCER": "LacCer",
    "CER": "Cer",
    "dhCer": "Cer",
    "CerG1": "HexCer",
    "CerG2": "Hex2Cer",
    "CerG3": "Hex3Cer",
    "ceramide": "Cer",
    "Ceramide": "Cer",
    "AcCa": "CAR",
    "ACar": "CAR",
    "AC": "CAR",
    "carnitine": "CAR",
    "Carnitine": "CAR",
}
# Applied in this order.
_REWRITES: list[tuple[str, str | Callable[[re.Match[str]], str]]] = [
    # The Broad Institute's, whose count of double bonds includes a plasmalogen's vinyl ether.
    (rf"^C({_CHAIN}) (\w+) plasmalogen$", r"\2 \1p"),
    (rf"^C({_CHAIN}e?) (\w+)( \(d18:1\))?$", r"\2 \1"),
    # Biocrates'.
    (r"^(\w+) aa? C(?=\d)", r"\1 "),
    (r"^(\w+) ae C(?=\d)", r"\1 O-"),
    (rf"^SM ?\(OH\) C({_CHAIN})$", r"SM 18:1;O2/\1;O"),
    (r"^(\w+)-([OP])\((.*)\)$", r"\1 \2-\3"),
    # The Baker Institute's.
    (rf"^(L\w+)[ (]({_CHAIN})\)? ?\[sn2\]$", r"\1 0:0/\2"),
    # LipidBlast's.
    (r"^(?i:plasmenyl)-?(\w+) ", r"\1 P-"),
    (r"^(?i:plasmanyl)-?(\w+) ", r"\1 O-"),
    # MS-DIAL's.
    (r";(\d)O\b|;(\d)O(?=_)", r";O\1\2"),
    (r";\(\dOH\)", ";O"),
    (r"^Cer[-\[_][A-Z]{2,4}\]? ", "Cer "),
    (rf"^dhCer[ (]({_CHAIN})\)?$", r"DCER(\1)"),
    (rf"^({'|'.join(_SYNONYMS)})(?=[ (])", lambda found: _SYNONYMS[found[1]]),
    (r"^(\w+) \((.*)\)$", r"\1(\2)"),
    (rf"^CAR[ (]C?({_CHAIN})\)?$", r"CAR \1"),
    # Too short for a whole sphingolipid, so it is the fatty acid on sphingosine.
    (rf"^({_SPHINGOLIPID})[ (]C?((?:1\d|2[0-6]):\d)\)?$", r"\1 18:1;O2/\2"),
    (r"^(\w+\([dtm]\d+:\d)_", r"\1/"),
    # One chain of a triacylglycerol, beside the sum of all or of the others.
    (rf"^TA?G[ (]?({_CHAIN})[-_/]FA ?{_CHAIN}\)?$", r"TG \1"),
    (r"^TG[ (](\d+):(\d+)_(\d+):(\d+)\)?$", lambda n: f"TG {int(n[1]) + int(n[3])}:{int(n[2]) + int(n[4])}"),
]
# Metabolon spells the name out, and gives the chains in a bracket.
_SPELLED = re.compile(rf"(?P<name>.+?)\*? +\((?P<chains>[OPdtm-]*{_CHAIN}.*)\)")
_ACYLS = r"[\w,()-]+yl\)?"
_HEADS = {"choline": "C", "ethanolamine": "E", "inositol": "I", "serine": "S", "glycerol": "G", "ate": "A"}
_N_ACYL = rf"(N-{_ACYLS}-[a-z]*sphing(osine|anine|adien(in)?e)|({_ACYLS} )?ceramide)"
_CLASS_OF_NAME = {
    **{rf"{_ACYLS}-?(GP{initial}|glycerophospho?{head})": f"P{initial}" for head, initial in _HEADS.items()},
    rf"{_ACYLS}-?glycerol( \(DG\))?": "DG",
    rf"({_ACYLS} )?(dihydro)?sphingomyelin": "SM",
    rf"glycosyl[ -]{_N_ACYL}": "HexCer",
    rf"lactosyl[ -]{_N_ACYL}": "LacCer",
    rf"(?!.*(osyl|sulfo)){_N_ACYL}": "Cer",
}


def as_shorthand(name: str) -> list[str]:
    """Each lipid that the name offers as eluting together, and none for a labelled standard."""
    if not re.search(_CHAIN, name) or _LABELLED.search(name):
        return []
    name = _SUM_BEFORE_CHAINS.sub("", _OMEGA.sub("", " ".join(name.split())))
    parts = [_ASSAY_SUFFIX.sub("", part) for part in _ALTERNATIVE.split(name)]
    offered = [each for part in parts for each in _from_spelled(part) or [_rewritten(part)]]
    # C10:1 alone is a fatty acid in one panel and an acylcarnitine in another.
    return offered if all(is_lipid_shorthand(each) and not re.match(r"C ?\d", each) for each in offered) else []


def _rewritten(name: str) -> str:
    for pattern, replacement in _REWRITES:
        name = re.sub(pattern, replacement, name)
    return name


def _from_spelled(text: str) -> list[str]:
    if not (found := _SPELLED.fullmatch(text)):
        return []
    name = found["name"]
    kind = next((kind for pattern, kind in _CLASS_OF_NAME.items() if re.fullmatch(pattern, name, re.IGNORECASE)), None)
    if kind is None or ("/" not in found["chains"] and kind[0] != "P" and kind != "DG"):
        return []
    if "/" not in found["chains"]:
        if name.count("yl") - name.count("enyl-") > 1 or re.search(r"(?i)^(1,\d-)?(di(?!homo)|tri(?!dec))", name):
            return []
        chains = f"0:0/{found['chains']}" if name.startswith("2-") else f"{found['chains']}/0:0"
        return [f"MG({chains}/0:0)" if kind == "DG" else f"{kind}({chains})"]
    return [f"{kind}({chains})" for chains in found["chains"].split(", ")]
