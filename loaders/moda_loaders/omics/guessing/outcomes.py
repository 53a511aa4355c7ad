"""For a sample table without groups: which trait, or survival, the study is about."""

import re
from typing import Any

from moda_loaders.grid import fold
from moda_loaders.omics.guessing.groups import Attributes, is_known
from moda_loaders.omics.guessing.words import is_patient_heading, is_sample_heading
from moda_loaders.omics.questions import Ask, Choice, Question

_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
_TIME = re.compile(r"time|days|months|years|follow")
_EVENT = re.compile(r"status|event|dead|death|died|^(os|dss|dfi|pfi|pfs|dfs|rfs)$")
_MOST_CHOICES = 12


def choose_outcome(attributes: Attributes, ask: Ask) -> dict[str, Any]:
    """The settings, or none if no column could be an outcome. It is always asked, since age is as numeric as any."""
    levels = {heading: set(filter(is_known, labels.values())) for heading, labels in attributes.items()}
    amounts = [
        heading
        for heading, own in levels.items()
        if len(own) > 2
        and all(map(_NUMBER.fullmatch, own))
        and not (is_patient_heading(heading) or is_sample_heading(heading))
    ]
    times = [heading for heading in amounts if _TIME.search(fold(heading))]
    events = [heading for heading, own in levels.items() if len(own) <= 2 and _EVENT.search(fold(heading))]
    choices = [
        *(
            Choice("survival", {"time": time, "event": event}, f"survival by {time} and {event}")
            for time in times
            for event in events
        ),
        *(Choice("trait", heading, f"the trait {heading}") for heading in amounts),
    ]
    if not choices:
        return {}
    question = Question("outcome", "No column holds groups. What should be tested?", tuple(choices[:_MOST_CHOICES]))
    answer = ask(question)
    repeated = (
        heading
        for heading, labels in attributes.items()
        if is_patient_heading(heading) and len(levels[heading]) < len(labels)
    )
    return ({answer.setting: answer.value} if answer else {"outcome": question}) | {"pair": next(repeated, None)}
