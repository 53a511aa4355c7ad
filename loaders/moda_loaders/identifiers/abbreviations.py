"""The compounds that panels usually measure, and what the abbreviations of a panel stand for.

`usual_compounds.tsv` is MODA's own list. A `?` marks an abbreviation that is not safe to read so unless the panel has
others of its kind: DHA is docosahexaenoate beside EPA, and may be dehydroascorbate elsewhere.
"""

import csv
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.resources import files

_CLEAR_LEAD = 2
_USUAL = 0.5  # what the usual reading counts for, where each companion in the panel counts 1


@dataclass(frozen=True)
class UsualCompound:
    panel: str
    names: tuple[str, ...]
    ids: tuple[str, ...]
    abbreviations: tuple[str, ...]


def _read() -> Iterator[UsualCompound]:
    lines = (files(__package__) / "usual_compounds.tsv").read_text(encoding="utf-8").splitlines()
    for row in csv.DictReader(lines, delimiter="\t"):
        ids = [f"kegg.compound:{row['kegg']}"] if row["kegg"] else []
        abbreviations = tuple(filter(None, row["abbreviations"].split("; ")))
        yield UsualCompound(row["panel"], tuple(row["names"].split("; ")), (*ids, f"hmdb:{row['hmdb']}"), abbreviations)


def _key(abbreviation: str) -> str:
    return re.sub(r"[\s_?-]", "", abbreviation.replace("\u03b1", "alpha").replace("\u03b2", "beta"))


USUAL_COMPOUNDS = tuple(_read())
ABBREVIATIONS = {each.rstrip("?"): compound.names[0] for compound in USUAL_COMPOUNDS for each in compound.abbreviations}
# Each reading of an abbreviation, and whether it is the usual one.
_READINGS: dict[str, dict[UsualCompound, bool]] = defaultdict(dict)
for _compound in USUAL_COMPOUNDS:
    for _abbreviation in _compound.abbreviations:
        _READINGS[_key(_abbreviation)][_compound] = not _abbreviation.endswith("?")
_IN_ANY_CASE = {key.lower(): key for key in reversed(_READINGS)}
# In another letter case these are other things: calcium, phosphatidylinositol, alpha-linolenate.
_CASE_MATTERS = {"Ca", "PI", "pi"}


def readings(text: str) -> dict[UsualCompound, bool]:
    """What an abbreviation may stand for, and for each whether that is usual. Empty for any other text."""
    key = _key(text)
    if key in _CASE_MATTERS:
        return {}
    return _READINGS.get(key) or _READINGS.get(_IN_ANY_CASE.get(key.lower(), ""), {})


def expand(texts: Iterable[str]) -> dict[str, tuple[list[UsualCompound], bool]]:
    """For each abbreviation among a panel's names: what it may be, likeliest first, and whether that is clear."""
    found = {text: options for text in texts if (options := readings(text))}
    company = Counter(compound.panel for options in found.values() for compound, usual in options.items() if usual)
    expanded = {}
    for text, options in found.items():
        # An abbreviation is no company for itself.
        support = {each: company[each.panel] - usual + _USUAL * usual for each, usual in options.items()}
        ranked = sorted(support, key=support.__getitem__, reverse=True)
        rival = support[ranked[1]] if len(ranked) > 1 else 0
        expanded[text] = ranked, support[ranked[0]] > _CLEAR_LEAD * rival
    return expanded


def in_panel(panel: str, abbreviation: str) -> UsualCompound | None:
    """The compound of this panel that has the abbreviation."""
    return next((compound for compound in readings(abbreviation) if compound.panel == panel), None)
