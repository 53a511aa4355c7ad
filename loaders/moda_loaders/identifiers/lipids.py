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
_ACYLS = {
    "myristoyl": "14:0",
    "pentadecanoyl": "15:0",
    "palmitoyl": "16:0",
    "palmitoleoyl": "16:1(9Z)",
    "heptadecanoyl": "17:0",
    "margaroyl": "17:0",
    "stearoyl": "18:0",
    "oleoyl": "18:1(9Z)",
    "linoleoyl": "18:2(9Z,12Z)",
    "arachidonoyl": "20:4(5Z,8Z,11Z,14Z)",
    "eicosapentaenoyl": "20:5(5Z,8Z,11Z,14Z,17Z)",
    "docosahexaenoyl": "22:6(4Z,7Z,10Z,13Z,16Z,19Z)",
    "tetradecanoyl": "14:0",
    "hexadecanoyl": "16:0",
    "octadecanoyl": "18:0",
    "(9z-octadecenoyl)": "18:1(9Z)",
    "(1-enyl-palmitoyl)": "P-16:0",
    "(1-enyl-stearoyl)": "P-18:0",
}
_HEADS = {"c": "choline", "e": "ethanolamine", "i": "inositol", "s": "serine", "g": "glycerol"}
_ACYL = "|".join(map(re.escape, _ACYLS))
_PHOSPHOLIPID = re.compile(
    rf"(?:1,2-di(?P<both>{_ACYL})|1-(?P<first>{_ACYL})(?:-2-(?P<second>{_ACYL}))?)-?"
    rf"(?:gp(?P<initial>[ceisg])|(?:sn-)?glycero(?:-3-)?phospho(?P<head>{'|'.join(_HEADS.values())}))"
)
_SPHINGOMYELIN = re.compile(rf"({_ACYL})[ -]?sphingomyelin")


def is_lipid_shorthand(text: str) -> bool:
    """Whether the text is a lipid's class followed by its chains."""
    return bool(_SHORTHAND.fullmatch(text))


def spells_chain(name: str, carbons: int) -> bool:
    """Whether a name has the word for a chain of this length, as palmitoylcarnitine has for 16."""
    return carbons in _CHAIN_WORDS and bool(re.search(_CHAIN_WORDS[carbons], name.lower()))


def as_databases_name_it(name: str) -> list[str]:
    """HMDB's and KEGG's names for a lipid that is named by its chains, as in `1-palmitoyl-2-oleoyl-GPC`."""
    if found := _SPHINGOMYELIN.fullmatch(name.lower()):
        return [f"SM(d18:1/{_ACYLS[found[1]]})"]
    if not (found := _PHOSPHOLIPID.fullmatch(name.lower())):
        return []
    initial = found["initial"] or found["head"][0]
    kind, first, second = f"P{initial.upper()}", found["both"] or found["first"], found["both"] or found["second"]
    if second:
        return [f"{kind}({_ACYLS[first]}/{_ACYLS[second]})"]
    chain, head = _ACYLS[first], _HEADS[initial]
    return [f"Lyso{kind}({chain})", f"Lyso{kind}({chain}/0:0)", f"1-{first}-sn-glycero-3-phospho{head}"]
