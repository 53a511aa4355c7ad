"""A run in words: what it used and found."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from moda_graph.results.record import RunRecord
from moda_graph.views.caveats import SUBJECTS, caveats
from moda_graph.views.contrasts import design_in_words, in_contrast
from moda_graph.views.phrases import counted
from moda_graph.views.predictions import self_check
from moda_graph.workspace.run_files import RunFiles
from moda_models.sets.grades import CHANGED, FINDING, NONE, UNTESTED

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
    limits = caveats(run, set(SUBJECTS) - {"self-check"})  # that has its own lines
    return "\n".join(
        [f"Run '{record.name}'", *(f"  {line}" for line in lines), *limits, *([""] if found else []), *found]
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
