"""Stereochemistry as far as names tell it: which entries are one human metabolite, and which are mirror images."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

_DESCRIPTOR = re.compile(r"(?<![A-Za-z0-9,])(DL|L|D|\(\d?[RS]\))-")
# A sugar whose ring can open. In glycosides, glucans and 1-phosphates the anomer is fixed, and matters.
_FREE_SUGAR = re.compile(
    r"(N-Acetyl-?)?([DL]-\w+(ose|osamine|uronate)|neuraminate)( [3-7]-phosphate| 1,6-bisphosphate)?"
)
_ANOMER = re.compile(r"(alpha|beta)-(?=[DL]-|neuramin)")
D_AMINO_ACID = r"(?i)\bD-(ala|arg|asp|cys|glutam|his|isol|leu|lys|methio|orn|phenylal|prol|ser|threoni|try|tyr|val)"
CLEAR_LEAD = 1.5
_LONGEST_ABBREVIATION = 4
_OPPOSITE = {"L": "D", "D": "L", "R": "S", "S": "R"}


class Stereo(NamedTuple):
    """A name taken apart: L-Carnitine is the hand L of the stem carnitine."""

    stem: str
    hand: str


def stereo_of(name: str) -> Stereo | None:
    """The stem and hand of a name with exactly one descriptor."""
    found = _DESCRIPTOR.findall(name)
    if len(found) != 1:
        return None
    return Stereo(_stem(_DESCRIPTOR.sub("", name)), found[0].strip("()0123456789"))


def are_mirror_images(first: set[Stereo], second: set[Stereo]) -> bool:
    """Whether two sets of names give opposite hands to one stem."""
    return any(Stereo(stem, _OPPOSITE.get(hand, "")) in second for stem, hand in first - second)


def natural_hand(names: Sequence[str]) -> str | None:
    """L or D, if these names of one compound's forms leave no doubt which a name without either means."""
    if any(re.search(D_AMINO_ACID, name) for name in names):
        return "L"
    hands = {form.hand for name in names if (form := stereo_of(name))} & {"L", "D"}
    return hands.pop() if len(hands) == 1 else None


def outline(name: str) -> str:
    """A name without hands, anomers or punctuation: too little to identify a compound, but enough to confirm an id."""
    bare = re.sub(r"\b(alpha|beta|sn|cis|trans)-", "", _DESCRIPTOR.sub("", name))
    return re.sub(r"\W", "", _stem(re.sub(r"-PP$", " diphosphate", bare)))


def human_forms(names: Mapping[str, Sequence[str]], human_use: Mapping[str, float]) -> dict[str, str]:
    """For each entry that stands for another, the entry that it stands for.

    An entry with no hand joins the hand that human metabolism uses most, by `human_use`; with no clear lead it
    stays apart. Anomers turn into each other in water, so they join the sugar that names none. Where the anomer is
    fixed, the entry that names none joins the one that is used. Entries of the same name are one.
    """
    joins = _same_in_water(names, human_use)
    use: dict[str, float] = defaultdict(float)
    for entry, amount in human_use.items():
        use[joins.get(entry, entry)] += amount

    handed: dict[str, set[str]] = defaultdict(set)
    generic: dict[str, list[str]] = {}
    for entry, entry_names in names.items():
        forms = [form for name in entry_names if (form := stereo_of(name))]
        first = stereo_of(entry_names[0])
        if first and first.hand == "DL":
            generic[entry] = [first.stem]
        elif not any(_DESCRIPTOR.search(name) for name in entry_names):
            generic[entry] = [_stem(name) for name in entry_names]
        elif entry not in joins:
            for form in forms:
                handed[form.stem].add(entry)
    for entry, stems in generic.items():
        if entry in joins:
            continue
        ranked = sorted(next((handed[stem] for stem in stems if stem in handed), ()), key=use.__getitem__, reverse=True)
        if ranked and use[ranked[0]] > (CLEAR_LEAD * use[ranked[1]] if len(ranked) > 1 else 0):
            joins[entry] = ranked[0]
    return {entry: joins.get(form, form) for entry, form in joins.items()}


def _same_in_water(names: Mapping[str, Sequence[str]], human_use: Mapping[str, float]) -> dict[str, str]:
    by_name: dict[str, str] = {}
    joins = {}
    for entry in sorted(names, key=lambda each: (-human_use.get(each, 0), each)):
        name = names[entry][0]
        first = by_name.setdefault(_stem(name), entry)
        if first != entry and len(name) > _LONGEST_ABBREVIATION:
            joins[entry] = first
    for entry, (name, *_) in names.items():
        plain_name = _ANOMER.sub("", name, count=1)
        plain = by_name.get(_stem(plain_name), entry)
        if plain == entry or plain_name == name:
            continue
        if _FREE_SUGAR.fullmatch(plain_name):
            joins[entry] = plain
        elif human_use.get(entry) and not human_use.get(plain) and entry not in joins:
            joins[plain] = entry
    return joins


def _stem(name: str) -> str:
    return re.sub(r"[\s-]", "", re.sub(r"ic acid\b", "ate", name.lower()))
