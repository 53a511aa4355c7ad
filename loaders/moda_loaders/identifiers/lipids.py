"""Lipid shorthand, such as `PC 34:1` and `SM 34:1;O2`, and the fatty chains that names spell out."""

import re

_SHORTHAND = re.compile(r"[A-Za-z][A-Za-z\d-]{0,9}( [ae]{1,2}| \(OH\))?[ (_]{0,2}([OP]-|[Cdtm])?\d{1,2}:\d{1,2}.*")
# The words for a chain of so many carbons.
_CHAIN_WORDS = {
    2: "acet",
    3: "propion|propan|malon",
    4: "butyr|butan|succin|croton",
    5: "valer|pentan|methylbut|tigl|glutar",
    6: "capro|hexan|adip",
    7: "heptan|pimel",
    8: "capryl|octan|suber",
    9: "nonan|pelargon|azel",
    10: "capr[ai]|dec[ae]",
    11: "undec",
    12: "laur|dodec",
    13: "tridec",
    14: "myrist|tetradec",
    15: "pentadec",
    16: "palmit|hexadec",
    17: "margar|heptadec",
    18: "stear|ole|octadec|vaccen|elaid",
    19: "nonadec",
    20: "arachid|icos|mead|dihomo",
    22: "behen|docos|eruc|adren",
    24: "lignocer|nervon|tetracos",
    26: "cerot|hexacos|ximen",
}


def is_lipid_shorthand(text: str) -> bool:
    """Whether the text is a lipid's class followed by its chains."""
    return bool(_SHORTHAND.fullmatch(text))


def spells_chain(name: str, carbons: int) -> bool:
    """Whether a name has the word for a chain of this length, as palmitoylcarnitine has for 16."""
    return carbons in _CHAIN_WORDS and bool(re.search(_CHAIN_WORDS[carbons], name.lower()))
