"""What a reader must know before relying on a result. Each caveat has a subject, and is said where that is shown."""

from collections.abc import Collection, Iterator
from typing import Literal, get_args

from moda_graph.results.record import RunRecord
from moda_graph.views import causes
from moda_graph.views.phrases import listed
from moda_graph.views.predictions import FLUX_CAVEAT, RNA_CAVEAT, kind_in_words, lacks_metabolites
from moda_graph.workspace.run_files import RunFiles
from moda_models.sets.grades import CHANGED
from moda_models.skill.states import NO_SKILL

Subject = Literal["study", "communities", "self-check", "hubs", "causes", "candidates", "metabolites"]
SUBJECTS: tuple[Subject, ...] = get_args(Subject)


def caveats(run: RunFiles, about: Collection[Subject] = SUBJECTS) -> list[str]:
    return [text for subject, text in _all(run) if subject in about]


def is_of_first_method(record: RunRecord) -> bool:
    """Whether its communities are those that release 0.3.0 found, within the disease network and without a sign."""
    return record.found_with is None


def of_metabolites(run: RunFiles) -> list[str]:
    """What the evidence is, if the run puts forward metabolites on the strength of their genes."""
    if run.record.flux:
        return [FLUX_CAVEAT]
    if lacks_metabolites(run.record) and run.has_table("scores"):
        members = run.table("scores").loc[lambda scores: scores["communities"].map(len) > 0]
        return [RNA_CAVEAT] if (members["kind"] == "metabolite").any() else []
    return []


def _all(run: RunFiles) -> Iterator[tuple[Subject, str]]:
    record = run.record
    yield from (("study", text) for text in record.caveats)
    if "detect" not in record.stages:
        return
    if not record.lists:  # a list's limits are among the study's
        yield from (("communities", text) for text in _of_communities(run))
        yield from (("self-check", text) for text in _of_self_check(record))
        yield from (("hubs", text) for text in _of_hubs(run))
    if record.results.upstream_hubs:
        yield "causes", causes.OF_HUBS
    if record.lists:
        return
    if record.results.candidates:
        yield "candidates", _of_candidates(record)
    # Predicted flux stands in every table, but a metabolite without any value only among the candidates.
    yield from (("study" if record.flux else "metabolites", text) for text in of_metabolites(run))


def _of_communities(run: RunFiles) -> Iterator[str]:
    results = run.record.results
    if is_of_first_method(run.record):
        yield (
            "These communities were found and tested by release 0.3.0, within the disease network alone. Run the "
            "study again for communities among all measured molecules, and for processes."
        )
    if not (results.disease_related or results.changed):
        hubs = "the only hubs are upstream causes" if results.upstream_hubs else "there are no hubs"
        yield (
            f"No community is significant, so {hubs}. The best ten communities are leads only; "
            "`moda communities` lists them, and `moda hubs --candidates` their untested hidden members."
        )
    elif not results.disease_related:
        yield (
            "Communities changed, but none stands out from the other molecules, as happens when most of them change. "
            f"Any hubs {'other than upstream causes ' if results.upstream_hubs else ''}stand for the best of these, "
            "and have the grade `changed`."
        )
    if "differential" not in results.tests:
        yield (
            "Without samples, the only test is whether a set stands out from the other molecules. That also passes "
            "molecules that are merely co-expressed, so the q-values are optimistic."
        )


def _of_self_check(record: RunRecord) -> Iterator[str]:
    if failed := [kind_in_words(kind) for kind, each in record.holdout.kinds.items() if each.state == NO_SKILL]:
        unless = ", unless their borrowed values show some" if record.holdout.borrowing else ""
        yield f"The self-check found no skill for {listed(failed)}, so unmeasured ones cannot be hubs{unless}."


def _of_hubs(run: RunFiles) -> Iterator[str]:
    record, results = run.record, run.record.results
    if results.disease_related and (standing_in := (run.table("hubs")["grade"] == CHANGED).sum()):
        yield (
            f"Hubs with the grade `changed`: {standing_in}. Their communities changed without standing out from the "
            "other molecules, and give hubs because no finding is led by their kind of molecule."
        )
    if not record.training.epochs:
        yield "Too few molecules were measured to train the model, so no hidden hub is named."
    if results.hidden_hubs:
        is_signed = any(each.unit for each in record.regressions)
        how_large = " `moda explain` gives each one's predicted change, with its interval." if is_signed else ""
        yield f"Hidden hubs are predictions; confirm them by measurement.{how_large}"


def _of_candidates(record: RunRecord) -> str:
    return (
        f"Untested candidates: {record.results.candidates}. These hidden members of findings are of kinds whose "
        "predictions cannot be tested here; `moda hubs --candidates` lists them."
    )
