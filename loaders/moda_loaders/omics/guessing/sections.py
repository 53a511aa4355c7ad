"""Sorting tables into omics, and giving each its section of the study file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from moda_loaders.errors import InputError, some_of
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.omics.annotations import LABEL
from moda_loaders.omics.guessing.families import recognise
from moda_loaders.omics.guessing.omic import is_surely_rna, possible_omics
from moda_loaders.omics.guessing.survey import Survey
from moda_loaders.omics.guessing.words import words
from moda_loaders.omics.questions import UNDECIDED, UNUSED, Ask, Choice, Question

_NAMES = {"mrna": "mRNA", "protein": "proteins", "metabolite": "metabolites", "mirna": "miRNAs"}
_LEAST_SHARED_FEATURES = 0.3


@dataclass(frozen=True)
class OmicFiles:
    """Files with the same features and different samples, and the omics that they could be."""

    files: tuple[Survey, ...]
    omics: tuple[str, ...]
    numbers_are: str | None

    @property
    def is_mrna_by_default(self) -> bool:
        """Whether these are gene symbols with no sign of either RNA or protein."""
        return self.omics == ("mrna",) and not is_surely_rna(self.files[0].features, self.files[0].values)

    @property
    def paths(self) -> list[Path]:
        return [survey.path for survey in self.files]


def sort_into_omics(surveys: Sequence[Survey], resolver: Resolver | None) -> list[OmicFiles]:
    """Each file joins the files that it is most like, or starts an omic of its own."""
    found: list[OmicFiles] = []
    for survey in surveys:
        recognition = recognise(survey.features, resolver, str(survey.path))
        omics = possible_omics(recognition.family, survey.features, survey.headings, survey.values, survey.path)
        fitting = [place for place, each in enumerate(found) if _may_join(survey, omics, each)]
        if not fitting:
            found.append(OmicFiles((survey,), omics, recognition.numbers_are))
            continue
        place = max(fitting, key=lambda each: _likeness(survey, found[each].files[0]))
        either = tuple(dict.fromkeys(found[place].omics + omics))
        found[place] = replace(found[place], files=(*found[place].files, survey), omics=either)

    # Gene symbols with no sign of protein pass for mRNA, unless there is another such table.
    as_mrna = [each for each in found if "mrna" in each.omics]
    for place, each in enumerate(found):
        if each.is_mrna_by_default and len(as_mrna) > 1:
            found[place] = replace(each, omics=("mrna", "protein"))
    return found


def name_sections(
    candidates: Sequence[tuple[Sequence[Path], Sequence[str]]], kind: str, ask: Ask
) -> list[tuple[str, Question | None]]:
    """For files and the omics that they could be: their section, such as `omics.mrna`, and any question left open.

    A study has one section for each omic, so where two tables are of one omic the user says which to use.
    """
    sure = [omics[0] for _, omics in candidates if len(omics) == 1]
    taken = {omic for omic in sure if sure.count(omic) == 1}
    sections: list[tuple[str, Question | None]] = []
    for number, (paths, omics) in enumerate(candidates, 1):
        if len(omics) == 1 and sure.count(omics[0]) == 1:
            sections.append((f"{kind}.{omics[0]}", None))
            continue
        free = [omic for omic in omics if omic not in taken]
        choices = [Choice("omic", f"{kind}.{omic}", _NAMES[omic]) for omic in free]
        if len(candidates) > 1:
            choices.append(Choice("omic", f"{UNUSED}.table_{number}", "leave it out"))
        question = Question("omic", _omic_question(paths, omics, free, len(candidates) > 1), tuple(choices))
        if answer := ask(question):
            taken.add(answer.value.removeprefix(f"{kind}."))
            sections.append((answer.value, None))
        else:
            sections.append((f"{UNDECIDED}.table_{number}", question))
    if all(section.startswith(UNUSED) for section, _ in sections):
        raise InputError("Every table was left out; run `moda init` again, and keep one at least.")
    return sections


def _omic_question(paths: Sequence[Path], omics: Sequence[str], free: Sequence[str], has_others: bool) -> str:
    files = some_of(path.name for path in paths)
    if len(omics) == 1 or not free:
        return (
            f"A study takes one table of {_NAMES[omics[0]]} for each sample, and there are several. Use {files}, or "
            "leave it out? To use them all, put their features in one table."
        )
    measured = " or ".join(_NAMES[omic] for omic in free)
    if has_others:
        return f"Are the features of {files} {measured}, or should they be left out?"
    return f"Are the features of {files} {measured}?"


def _may_join(survey: Survey, omics: Sequence[str], others: OmicFiles) -> bool:
    has_own_samples = not any(set(survey.samples) & set(other.samples) for other in others.files)
    is_alike = _likeness(survey, others.files[0])[0] >= _LEAST_SHARED_FEATURES
    return has_own_samples and is_alike and bool(set(omics) & set(others.omics))


def _likeness(one: Survey, other: Survey) -> tuple[float, int]:
    """The share of features in common and, to settle a tie, how many words their files' names share."""
    own, others = (set(each.features[LABEL].str.to_lowercase()) for each in (one, other))
    shared_words = set(words(str(one.path))) & set(words(str(other.path)))
    return round(len(own & others) / len(own | others), 1), len(shared_words)
