"""A lipid species' class, chain length and saturation, from its name."""

import csv
import math
import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from moda_loaders.identifiers.lipid_dialects import as_shorthand


class LipidClass(NamedTuple):
    """`ids` are those of the molecule that stands for the class, best first; none if no one molecule does."""

    name: str
    chains: int
    ids: tuple[str, ...] = ()


class Lipid(NamedTuple):
    """What a name leaves open is None."""

    lipid_class: LipidClass
    chain_length: str | None
    saturation: str | None


with Path(__file__).with_name("lipid_classes.tsv").open(encoding="utf-8") as _file:
    CLASSES = {
        row["class"]: LipidClass(row["name"], int(row["chains"]), tuple(row["ids"].split()))
        for row in csv.DictReader(_file, delimiter="\t")
    }

_LEAST_CARBONS_OF_A_SUM = 24  # PC 18:1 is more likely a lysolipid than two short chains
_SPHINGOID_OXYGENS = 2
_LENGTHS = {"up to C16": 16, "C16 to C18": 18, "over C18": math.inf}  # by the mean of the chains
# At the level of species, as pygoslin writes it: PC O-34:2, SM 34:1;O2.
_SPECIES = re.compile(r"(?P<head>\S+) (27:1/)?(O-)?\d+:\d+(?P<oxidised>;O(?P<oxygens>\d*))?")
_GANGLIOSIDE = re.compile(r"G[MDTQ]\d[abc]?")


class _Chain(NamedTuple):
    carbons: int
    double_bonds: int
    oxygens: int


class _Parsed(NamedTuple):
    """`chains` are by position, with an empty one for a free position; a sum of chains has none."""

    head: str
    ether: str | None
    total: _Chain
    chains: list[_Chain]
    is_sphingolipid: bool


@lru_cache(maxsize=20_000)
def read_lipid(name: str) -> Lipid | None:
    """None for anything but a lipid of one certain class. Lipids that elute together must agree."""
    offered = [_lipid(parsed) if (parsed := _parse(each)) else None for each in as_shorthand(name)]
    lipids = [each for each in offered if each]
    classes = {each.lipid_class for each in lipids}
    # O- stands for both kinds of ether.
    for key in ("PC", "PE", "LPC", "LPE"):
        if CLASSES[f"{key} O"] in classes:
            classes.discard(CLASSES[f"{key} P"])
    if len(classes) != 1 or len(lipids) < len(offered):
        return None
    _, lengths, saturations = zip(*lipids, strict=True)
    return Lipid(classes.pop(), *(each[0] if len(set(each)) == 1 else None for each in (lengths, saturations)))


@cache
def _parser() -> Any:
    from pygoslin.parser.Parser import LipidParser

    return LipidParser()


def _parse(text: str) -> _Parsed | None:
    from pygoslin.domain.Element import Element
    from pygoslin.domain.LipidExceptions import LipidException
    from pygoslin.domain.LipidLevel import LipidLevel

    try:
        lipid = _parser().parse(text).lipid
        species = _SPECIES.fullmatch(lipid.get_lipid_string(LipidLevel.SPECIES))
    except LipidException:
        return None
    if not species:
        return None
    ganglioside = _GANGLIOSIDE.match(text)
    head = ganglioside[0] if ganglioside else "CE" if species[2] else species["head"]
    ether = {"ETHER_PLASMANYL": "O", "ETHER_PLASMENYL": "P"}.get(lipid.info.extended_class.name)
    oxygens = int(species["oxygens"] or 1) if species["oxidised"] else 0
    # A plasmalogen's vinyl ether belongs to its class, and is not counted as unsaturation.
    total = _Chain(lipid.info.num_carbon, lipid.info.db_num() - (ether == "P"), oxygens)
    chains = [
        _Chain(each.num_carbon, each.db_num(), each.get_functional_group_elements()[Element.O])
        for each in lipid.fa_list
    ]
    return _Parsed(head, ether, total, chains, lipid.headgroup.lipid_category.name == "SP")


def _lipid(parsed: _Parsed) -> Lipid | None:
    if parsed.head not in CLASSES:
        return None
    lipid_class = _sphingolipid_class(parsed) if parsed.is_sphingolipid else _acyl_class(parsed)
    total, count = parsed.total, lipid_class.chains
    chains = [each for each in parsed.chains if each.carbons] or [total] * (count == 1)
    if len(chains) != count and (chains or total.carbons < _LEAST_CARBONS_OF_A_SUM):
        return None
    mean = total.carbons / count
    length = next(name for name, most in _LENGTHS.items() if mean <= most)
    return Lipid(lipid_class, length, _saturation(total.double_bonds, chains, count))


def _acyl_class(parsed: _Parsed) -> LipidClass:
    plain, lengths = CLASSES[parsed.head], [each.carbons for each in parsed.chains]
    if parsed.total.oxygens:
        return _variant("Oxidised", plain)
    if (parsed.head, parsed.ether, lengths[1:]) == ("PC", "O", [2]):
        return CLASSES["PAF"]
    if parsed.ether:
        return CLASSES.get(f"{parsed.head} {parsed.ether}", _variant("Ether", plain))
    if parsed.head == "DG" and len(lengths) == 3 and not lengths[1]:
        return CLASSES["DG sn-1,3"]
    is_second = plain.chains == 1 and len(lengths) > 1 and lengths[1]
    return CLASSES.get(f"{parsed.head} sn-2", plain) if is_second else plain


def _sphingolipid_class(parsed: _Parsed) -> LipidClass:
    plain, base = CLASSES[parsed.head], parsed.chains[0] if parsed.chains else parsed.total
    if parsed.head == "Cer" and parsed.chains and not parsed.chains[-1].carbons:
        return CLASSES["SPB"]
    if parsed.head == "Cer" and not base.double_bonds and base.oxygens == parsed.total.oxygens:
        if base.oxygens == _SPHINGOID_OXYGENS:
            return CLASSES["Cer dihydro"]
        if base.oxygens == _SPHINGOID_OXYGENS + 1 and parsed.chains:
            return CLASSES["Cer phyto"]
    if parsed.total.oxygens == _SPHINGOID_OXYGENS:
        return plain
    return _variant("Hydroxylated" if parsed.total.oxygens > _SPHINGOID_OXYGENS else "Deoxy", plain)


def _variant(word: str, plain: LipidClass) -> LipidClass:
    """Other enzymes make it, so the plain class's molecule does not stand for it."""
    return LipidClass(f"{word} {re.sub(r'^[A-Z](?=[a-z])', lambda first: first[0].lower(), plain.name)}", plain.chains)


def _saturation(double_bonds: int, chains: list[_Chain], count: int) -> str | None:
    """By the most unsaturated chain. PC 36:2 may be 18:1/18:1 or 18:0/18:2, and is neither."""
    if not chains and 1 < double_bonds <= count:
        return None
    most = max((each.double_bonds for each in chains), default=double_bonds)
    return ("saturated", "monounsaturated", "polyunsaturated")[min(most, 2)]
