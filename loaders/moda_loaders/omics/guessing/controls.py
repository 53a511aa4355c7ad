"""Blanks, pools and calibrators, which an export lists among the samples and which are nobody's."""

import re
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from typing import Any

from moda_loaders.errors import some_of
from moda_loaders.grid import fold
from moda_loaders.omics.guessing.groups import Attributes, Grouping
from moda_loaders.omics.guessing.words import words
from moda_loaders.omics.writing import REMARK

_NAME = re.compile(r"\b(blank|qc|calibrator|empty well|control sample as|ipc)\b|^pool(ed)?( \d+)?$")
# Under a heading such as `Sample Type`, beside `Sample`. A plain `Control` may well be a patient.
_KIND = re.compile(r"\b(blank|qc|pool(ed)?|calibrat\w+|buffer|standard|zero sample|(plate|sample|negative) control)\b")
_MOST_POOLS = 0.1


def technical_controls(samples: Collection[str], attributes: Attributes, *, is_olink: bool = False) -> list[str]:
    """Those that their names give away, or a column that calls the others samples."""
    found = {name for name in samples if _NAME.search(" ".join(words(name)))}
    # A word that most names have is the study's.
    found = found if 2 * len(found) < len(samples) else set()
    # Olink puts two pools called CONTROL on each plate of 90 samples.
    pools = {name for name in samples if is_olink and name.startswith("CONTROL")}
    found |= pools if len(pools) < _MOST_POOLS * len(samples) else set()
    for labels in attributes.values():
        if any(label.casefold() == "sample" for label in labels.values()):
            found |= {name for name, label in labels.items() if _KIND.search(" ".join(words(label)))}
    return sorted(found)


def without(attributes: Attributes, samples: Collection[str]) -> Attributes:
    """What is known about the other samples."""
    return {
        heading: {name: label for name, label in labels.items() if name not in samples}
        for heading, labels in attributes.items()
    }


def leaving_out(controls: Sequence[str], attributes: Attributes, groupings: Sequence[Grouping]) -> dict[str, Any]:
    """The setting that leaves out the controls that would be compared, or else a remark that none is."""
    if compared := [name for name in controls if any(_is_compared(name, attributes, each) for each in groupings)]:
        return {"exclude": compared}
    return {REMARK: f"In no group, as blanks, pools or calibrators: {some_of(controls, 5)}."} if controls else {}


def _is_compared(name: str, attributes: Attributes, grouping: Grouping) -> bool:
    if grouping.heading is not None:
        return fold(attributes[grouping.heading].get(name, "")) in map(fold, grouping.levels)
    if grouping.patterns:
        return any(fnmatchcase(fold(name), fold(pattern)) for pattern in grouping.patterns.values())
    return name in grouping.labels
