"""Which of a study's groups is the reference, where their labels leave no doubt."""

import re
from collections.abc import Sequence

from moda_loaders.omics.guessing.words import words

_HEALTHY = re.compile(r"normals?|healthy|benign|adjacent|adj|nat|bph|hc|unaffected")
_CONTROL = re.compile(
    r"controls?|ctrl|ctl|ctr|con|reference|baseline|vehicle|veh|placebo|dmso|pbs|saline|mock|sham|naive|wt|wild|"
    r"wildtype|parental|scrambled?|untreated|unstimulated|uninfected"
)
_FILLER = re.compile(r"group|tissue|solid|samples?|donors?|subjects?|volunteers?|matched|cells?|type|negative|si|sh")
_NEGATION = re.compile(r"non|not|no|un|without")
# In "normal-like" and "positive control", the usual word does not mean the reference.
_QUALIFIER = re.compile(rf"{_NEGATION.pattern}|like|positive|pos")
# Studies set responders against non-responders either way round.
_GOOD_OUTCOME = re.compile(r"respon|surviv|remi(ssion|tter)|recover|benefit|sensitiv|alive|^r$")
# Each reference, with the labels that it is the reference of.
_OPPOSITES = {
    "pre": "post|on|during",
    "before": "after|during",
    "mild": "moderate|severe|critical",
    "sensitive": "resistant",
    "normoxia": "hypoxia",
    "lean": "overweight|obese",
    "young": "old|aged",
    "low": "medium|high",
    "early": "late|advanced",
    "primary": "metasta(sis|ses|tic)|recurren(t|ce)|relapsed?",
    "negative": "positive",
    "neg": "pos",
    "n": "t",
}
_NO_AND_YES = (("0", "1"), ("0.0", "1.0"), ("no", "yes"), ("n", "y"), ("false", "true"))
_TIME_OR_DOSE = re.compile(r"t|time|d|days?|w|wk|weeks?|months?|h|hrs?|hours?|min|dose|[mun]?[gm]|gy")


def reference_of(levels: Sequence[str], heading: str = "") -> str | None:
    """The level that the others are compared with, or None if that is a matter of opinion."""
    spelled = {level: words(level) for level in levels}
    shared = set.intersection(*map(set, spelled.values()))
    own = {level: [word for word in each if word not in shared] for level, each in spelled.items()}
    if is_yes_or_no(levels):
        return _of_yes_or_no(levels, heading)
    return _named_as_reference(own) or _negated(spelled) or _opposite(own) or _starting_point(own, shared)


def is_yes_or_no(levels: Sequence[str]) -> bool:
    """Whether the levels, such as 0 and 1, mean nothing without their heading."""
    return tuple(sorted(level.casefold() for level in levels)) in _NO_AND_YES


def _of_yes_or_no(levels: Sequence[str], heading: str) -> str | None:
    # Under a heading such as `healthy` or `is_control`, "yes" may well be the reference.
    if any(
        _is_reference_word(word) or _GOOD_OUTCOME.search(word) or _NEGATION.fullmatch(word) for word in words(heading)
    ):
        return None
    return min(levels, key=str.casefold)


def _is_reference_word(word: str) -> bool:
    return bool(_HEALTHY.fullmatch(word) or _CONTROL.fullmatch(word))


def _named_as_reference(own: dict[str, list[str]]) -> str | None:
    """The one level that is called control, vehicle or the like."""
    named = [
        level
        for level, each in own.items()
        if any(map(_is_reference_word, each)) and not any(map(_QUALIFIER.fullmatch, each))
    ]
    if len(named) != 1:
        return None
    rest = [word for word in own[named[0]] if not (_is_reference_word(word) or _FILLER.fullmatch(word))]
    # "Normal lung" is a reference, while "poor control" and "WT treated" need not be.
    is_healthy_organ = len(rest) == 1 and any(map(_HEALTHY.fullmatch, own[named[0]]))
    return named[0] if not rest or is_healthy_organ else None


def _negated(spelled: dict[str, list[str]]) -> str | None:
    """Of "diabetic" and "non-diabetic", the second."""
    if len(spelled) != 2:
        return None
    plain, longer = sorted(spelled, key=lambda level: len("".join(spelled[level])))
    if any(map(_GOOD_OUTCOME.search, spelled[plain])):
        return None
    without_negation = re.sub(f"^({_NEGATION.pattern})", "", "".join(spelled[longer]))
    is_negation = without_negation == "".join(spelled[plain]) != "".join(spelled[longer])
    if not is_negation:
        return None
    return plain if any(map(_is_reference_word, spelled[plain])) else longer


def _opposite(own: dict[str, list[str]]) -> str | None:
    """Of "pre" and "post", the first. Alone, "pre" says nothing: pre-eclampsia is no reference."""
    joined = {level: "".join(each) for level, each in own.items()}
    for level, text in joined.items():
        others = [other for name, other in joined.items() if name != level]
        for reference, opposites in _OPPOSITES.items():
            ending = re.escape(text.removeprefix(reference))
            if text.startswith(reference) and all(re.fullmatch(f"({opposites}){ending}", other) for other in others):
                return level
    return None


def _starting_point(own: dict[str, list[str]], shared: set[str]) -> str | None:
    """Of "day 0" and "day 7", the first."""
    are_numbers = all(len(each) == 1 and each[0][0].isdigit() for each in own.values())
    zeros = [level for level, each in own.items() if each in (["0"], ["00"])]
    return zeros[0] if are_numbers and len(zeros) == 1 and any(map(_TIME_OR_DOSE.fullmatch, shared)) else None
