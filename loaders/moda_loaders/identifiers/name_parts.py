"""A metabolite's name as a laboratory wrote it, taken apart. Nothing here knows the graph."""

import re
from typing import NamedTuple

from moda_loaders.identifiers.lipids import as_databases_name_it, spells_chain

# An assay does not tell stereoisomers apart, and a standard is sold as a racemate or a salt.
_RACEMATE = re.compile(r"(?i)(?<![a-z\d,])(D[,/]?L|rac|\((\u00b1|\+/?-|R[,/]?S)\))[- ]|[ ,]+\(?DL\)?-?$")
_SALT = re.compile(r"(?i),? ((di|tri)?(sodium|potassium|lithium|calcium) salt|(di)?hydrochloride|(mono|di)?hydrate)$")
_TRAILING_WORD = re.compile(r"(?i)(.+?)(?:,?[ -](reduced|oxidi[sz]ed)|, ([a-z\d]{1,8})-?)")
_ROTATION = re.compile(r"(?<=\b[DL])-?\([+-]\)")  # says no more than the D or L before it
_SPHINGOID_CARBONS = 18  # with another length it is a standard, or a rare compound
_GREEK_INITIALS = {"a": "alpha", "b": "beta", "g": "gamma"}
_ABOUT_THE_ASSAY = re.compile(
    r"(?i)pos(itive)?|neg(ative)?|hilic|rp|[lg]c[-/]?ms|esi ?[+-]|\[?m ?[+-] ?(h|na|k|nh4|cl)\]?[+-]?"
    r"|(\d? ?(tms|meox),? ?)+|[munp\u00b5\u03bc](m|mol|g)(/[a-z]{1,2})?|(peak )?(area|height)|free"
    r"|(spectral|library|ms/?ms) match"
)
_LABEL = re.compile(r"(?i)i\.?s\.?|istd|std|(u-?)?(13c|15n|2h|d)\d*")
_CHAIN = re.compile(r"(?i)(?:([dt])|[OP]-|[aic])?(\d{1,2}):(\d)(?: ?[nw\u03c9]-?(\d+)((?: or n?\d+)?))?")
_ACYLCARNITINE = re.compile(
    r"(?i)(?:(?:acyl|L-)?carnitine|a?car|acca|ac)[ (\[_-]*C?(?P<after>[\d:]+(?:-?(?:DC|OH))?)[)\]]?"
    r"|C(?P<before>[\d:]+(?:-?(?:DC|OH))?)[ _-]+(?:acyl)?carnitine"
)
_FATTY_ACID = re.compile(r"(?i)(?:F?FA|fatty acid)[ (_]*C?(\d+:\d)[ (]?(?:[nw\u03c9]-?(\d+))?\)*")


class Chain(NamedTuple):
    """18:2n6 has 18 carbons, 2 double bonds and the omega position 6."""

    carbons: int
    double_bonds: int
    omegas: tuple[int, ...]
    is_sphingoid: bool

    @property
    def abbreviation(self) -> str:
        return f"C{self.carbons}:{self.double_bonds}" + (f"n{self.omegas[0]}" if self.omegas else "")

    def is_spelled_in(self, name: str) -> bool:
        if self.is_sphingoid:
            return "sphing" in name.lower() and self.carbons == _SPHINGOID_CARBONS
        return spells_chain(name, self.carbons)

    def fits(self, other: Chain) -> bool:
        """Whether the two may be one chain. Either may leave its omega position unsaid."""
        is_same_place = not (self.omegas and other.omegas) or bool(set(self.omegas) & set(other.omegas))
        return (self.carbons, self.double_bonds) == (other.carbons, other.double_bonds) and is_same_place


def spellings(name: str) -> list[str]:
    """The ways in which a database may write this same name, closest first."""
    name = _RACEMATE.sub("", _ROTATION.sub("", name.strip().rstrip("* ")))
    plain = _SALT.sub("", name).replace("oxidised", "oxidized")
    found = [plain, *as_databases_name_it(plain)]
    if trailing := _TRAILING_WORD.fullmatch(plain):
        found.append(f"{trailing[2] or trailing[3]}-{trailing[1]}")
    found.append(re.sub(r"(?<![\w,])([abg])-", lambda initial: _GREEK_INITIALS[initial[1]] + "-", plain))
    # A salt that is its own compound is tried last, so that the free acid is preferred.
    return list(dict.fromkeys(filter(None, [*found, name])))


def split_remark(name: str) -> tuple[str, list[str]] | None:
    """What stands before a final bracket, and the statements inside it that may be about the compound."""
    name, depth = name.strip().rstrip("* "), 0
    for position in reversed(range(len(name))):
        depth += (name[position] in ")]") - (name[position] in "([")
        if depth <= 0:
            break
    else:
        return None
    base, inside = name[:position].rstrip("_* "), name[position + 1 : -1]
    if not base or not inside or depth:
        return None
    remarks = (remark.strip() for remark in inside.split(";"))
    return base, [remark for remark in remarks if not _ABOUT_THE_ASSAY.fullmatch(remark)]


def rearranged(base: str, remark: str) -> list[str]:
    """The names that a base and a modifier may make: alanine (beta) is beta-alanine."""
    return [f"{remark.rstrip('-')}-{base}", f"{base} {remark}"]


def chains(remark: str) -> list[Chain]:
    """The chains of a remark such as `16:0/18:1n9` or `C16`; none for any other remark."""
    remark = re.sub(r"-?DC$| AC$", "", remark)  # dicarboxylic, and acylcarnitine, which the name says too
    parts = (f"{remark}:0" if re.fullmatch(r"C\d{1,2}", remark) else remark).split("/")
    found = [_CHAIN.fullmatch(part.strip()) for part in parts]
    return [
        Chain(int(each[2]), int(each[3]), tuple(map(int, re.findall(r"\d+", f"{each[4]} {each[5]}"))), bool(each[1]))
        for each in found
        if each and all(found)
    ]


def is_acronym_of(remark: str, name: str) -> bool:
    """Whether the remark is made of the name's letters in order, as PLA is of phenyllactate."""
    letters = re.sub(r"^n\d |[^A-Za-z]", "", remark)
    if _LABEL.fullmatch(remark) or len(remark) < 3 or not 2 <= len(letters) <= 8 or letters[1:].islower():
        return False
    remaining = iter(name.lower())
    return all(letter in remaining for letter in letters.lower())


def is_short(name: str) -> bool:
    """Whether a name is too short to be one compound's for certain."""
    letters = re.sub(r"[^A-Za-z]", "", name)
    return len(letters) <= 4 and not re.search(r"\d:\d", name)


def by_chain(name: str) -> tuple[str, str] | None:
    """The panel and abbreviation of a compound that is named by class and chain, such as `Carnitine (C16:0)`."""
    if found := _ACYLCARNITINE.fullmatch(name.strip()):
        return "acylcarnitine", "C" + (found["after"] or found["before"]).removesuffix(":0")
    found = _FATTY_ACID.fullmatch(name.strip())
    # Without its omega position, an unsaturated acid is any of several.
    if found and (found[2] or found[1].endswith(":0")):
        return "fatty acid", f"C{found[1]}" + (f"n{found[2]}" if found[2] else "")
    return None
