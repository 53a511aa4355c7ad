"""A run in words: what was found, and how far to trust it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from moda_graph.results.record import RunRecord
from moda_graph.views import causes
from moda_graph.views.contrasts import design_in_words, in_contrast
from moda_graph.views.phrases import counted
from moda_graph.views.predictions import FLUX_CAVEAT, RNA_CAVEAT, lacks_metabolites, self_check
from moda_graph.workspace.run_files import RunFiles
from moda_models.sets.grades import CHANGED, FINDING, NONE, UNTESTED
from moda_models.skill.states import NO_SKILL

MEANING_OF_GRADE = {
    FINDING: "it changed, and stands out from the other molecules",
    CHANGED: "it changed, but does not stand out from the other molecules",
    NONE: "not significant, so a lead and no finding",
    UNTESTED: "too few of its members have values",
}


def change_in_words(row: Mapping[Any, Any]) -> str:
    """Such as `up in tumour vs normal`. Precomputed measures have neither part, and give an empty text."""
    direction, contrast = (row[key] if isinstance(row[key], str) else "" for key in ("direction", "contrast"))
    return f"{direction} {in_contrast(contrast)}" if direction and contrast else direction or contrast


def verdict_in_words(row: Mapping[Any, Any]) -> str:
    """The direction and grade of a community or process."""
    grade = {NONE: "not significant", CHANGED: "only changed"}.get(row["grade"], row["grade"])
    return ", ".join(filter(None, [change_in_words(row), grade]))


def with_verdict(row: Mapping[Any, Any]) -> str:
    return f"{row['name']}: {verdict_in_words(row)}"


def is_of_first_method(record: RunRecord) -> bool:
    """Whether its communities are those that release 0.3.0 found, within the disease network and without a sign."""
    return record.found_with is None


def caveats(run: RunFiles) -> list[str]:
    """What a reader must know before relying on the hubs and communities."""
    record, results, notes = run.record, run.record.results, list(run.record.caveats)
    if "detect" not in record.stages:
        return notes
    if is_of_first_method(record):
        notes.append(
            "These communities were found and tested by release 0.3.0, within the disease network alone. Run the "
            "study again for communities among all measured molecules, and for processes."
        )
    if record.lists:
        return notes + [causes.OF_HUBS] * bool(results.upstream_hubs)
    if not (results.disease_related or results.changed):
        hubs = "the only hubs are upstream causes" if results.upstream_hubs else "there are no hubs"
        notes.append(
            f"No community is significant, so {hubs}. The best ten communities are leads only; "
            "`moda communities` lists them, and `moda hubs --candidates` their untested hidden members."
        )
    elif not results.disease_related:
        notes.append(
            "Communities changed, but none stands out from the other molecules, as happens when most of them change. "
            f"Any hubs {'other than upstream causes ' if results.upstream_hubs else ''}stand for the best of these, "
            "and have the grade `changed`."
        )
    elif standing_in := (run.table("hubs")["grade"] == CHANGED).sum():
        notes.append(
            f"Hubs with the grade `changed`: {standing_in}. Their communities changed without standing out from the "
            "other molecules, and give hubs because no finding is led by their kind of molecule."
        )
    if "differential" not in results.tests:
        notes.append(
            "Without samples, the only test is whether a set stands out from the other molecules. That also passes "
            "molecules that are merely co-expressed, so the q-values are optimistic."
        )
    if not record.training.epochs:
        notes.append("Too few molecules were measured to train the model, so no hidden hub is named.")
    if failed := [kind for kind, each in record.holdout.kinds.items() if each.state == NO_SKILL]:
        unless = ", unless its borrowed values show some" if record.holdout.borrowing else ""
        notes.append(f"The self-check found no skill for: {', '.join(failed)}. No hidden one is a hub{unless}.")
    if results.hidden_hubs:
        is_signed = any(each.unit for each in record.regressions)
        notes.append(
            f"{'Hidden hubs' if results.upstream_hubs else 'Hubs that are not measured'} are predictions; "
            "confirm them by measurement."
            + (" `moda explain` gives each one's predicted change, with its interval." if is_signed else "")
        )
    if results.upstream_hubs:
        notes.append(causes.OF_HUBS)
    if results.candidates:
        notes.append(
            f"Untested candidates: {results.candidates}. These hidden members of findings are of "
            "kinds whose predictions cannot be tested here; `moda hubs --candidates` lists them."
        )
    return notes + metabolite_caveats(run)


def metabolite_caveats(run: RunFiles) -> list[str]:
    """What the evidence is, if the run puts forward metabolites on the strength of their genes."""
    if run.record.flux:
        return [FLUX_CAVEAT]
    if lacks_metabolites(run.record) and run.has_table("scores"):
        members = run.table("scores").loc[lambda scores: scores["communities"].map(len) > 0]
        return [RNA_CAVEAT] if (members["kind"] == "metabolite").any() else []
    return []


def summary(run: RunFiles) -> str:
    """What the run used, its caveats, and what it found."""
    from moda_graph.views.headlines import headlines  # which imports Polars

    record, network = run.record, run.record.network
    lines = [
        f"{omic}: {each.mapped:,} of {each.features:,} {'predicted and used' if omic == 'flux' else 'mapped'}"
        + (f", from {each.species} to human" if each.species else "")
        for omic, each in record.mapping.items()
    ]
    for each in record.contrasts:
        absent = f"; {each.samples_absent} of the study's samples are not in the file" if each.samples_absent else ""
        lines.append(f"{each.omic}, {': '.join(design_in_words(each))}{absent}")
    lines += [f"borrowed from '{each.run}': {each.molecules:,} molecules" for each in record.borrowed]
    processes = run.optional_table("processes")
    of_processes = [f"processes: {processes_in_numbers(processes)}"] if len(processes) else []
    if "detect" not in record.stages:  # `analyse_sets` gives effects and processes alone
        lines += of_processes
    else:
        lines += [
            f"network: {record.seeds} seeds, {network.molecules:,} molecules "
            f"({network.measured:,} measured), {network.edges:,} edges",
            *([] if record.lists else self_check(record)),
            f"communities: {communities_in_numbers(record)}",
            *of_processes,
            *([f"upstream causes: {processes_in_numbers(run.table('upstream'))}"] if record.causes_tested else []),
            f"hubs: {_hubs_in_numbers(record)}",
        ]
    found = [each.text for each in headlines(run)]
    return "\n".join(
        [f"Run '{record.name}'", *(f"  {line}" for line in lines), *caveats(run), *([""] if found else []), *found]
    )


def _hubs_in_numbers(record: RunRecord) -> str:
    results = record.results
    flux = f" and {results.predicted_hubs} more only predicted as flux" if record.flux else ""
    if not results.upstream_hubs:
        return f"{results.hubs}, of which {results.hidden_hubs} not measured{flux}"
    return f"{results.hubs}, of which {results.upstream_hubs} upstream, {results.hidden_hubs} hidden{flux}"


def communities_in_numbers(record: RunRecord) -> str:
    results = record.results
    tested = record.communities_tested or results.communities
    return f"{graded_in_numbers(results.disease_related, results.changed + record.communities_unlisted)}, of {tested:,}"


def processes_in_numbers(processes: pd.DataFrame) -> str:
    """A process or a cause counts once in each contrast."""
    counts = processes["grade"].value_counts()
    return f"{graded_in_numbers(counts.get(FINDING, 0), counts.get(CHANGED, 0))}, of {len(processes):,}"


def graded_in_numbers(findings: int, changed: int) -> str:
    if not findings:
        return f"{changed:,} changed, and none is shown to stand out" if changed else "no significant finding"
    return counted(findings, "finding") + (f" and {changed:,} more that changed" if changed else "")
