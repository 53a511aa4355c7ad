"""The few sentences with which the report opens and a run ends."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd

from moda_graph.results.labels import labels_of
from moda_graph.views import causes, listings
from moda_graph.views.contrasts import design_in_words, in_contrast
from moda_graph.views.phrases import counted, in_print, listed, some
from moda_graph.workspace.run_files import RunFiles
from moda_loaders.schema import family_of_id
from moda_models.sets.grades import CHANGED

_COMMUNITIES, _PROCESSES, _CAUSES, _NAMED = 4, 2, 3, 3
_OMIC_AS_DATA = {"metabolite": "metabolites", "protein": "proteins"}


class Headline(NamedTuple):
    text: str
    section: str  # of the report
    contrast: str | None = None
    community: int | None = None


def compared(run: RunFiles) -> list[str]:
    """What was tested against what, in how many patients."""
    record = run.record
    if record.contrasts:
        designs: dict[str, list[str]] = {}
        for each in record.contrasts:
            subject, sizes = design_in_words(each)
            designs.setdefault(subject, []).append(f"{_OMIC_AS_DATA.get(each.omic) or in_print(each.omic)} ({sizes})")
        return [f"Tested {subject}, in {listed(omics)}." for subject, omics in designs.items()]
    kind = "a list" if record.lists else "a table of results" if record.settings.results else "ready measures"
    features = sum(each.mapped for omic, each in record.mapping.items() if omic != "seeds")
    return [f"Read {counted(features, 'molecule')} from {kind}, without samples."]


def headlines(run: RunFiles) -> list[Headline]:
    """What changed together and which way, what may cause it, what else may have changed, and what acts on it."""
    return [*_communities(run), *_processes(run), *_causes(run), *_hidden(run), *_drugs(run)]


def _communities(run: RunFiles) -> Iterator[Headline]:
    if not run.has_table("communities"):
        return
    graded = listings.graded(run.table("communities"))
    if graded.empty:
        yield Headline("No community of molecules changed significantly.", "communities")
    best = listings.foremost(graded, _COMMUNITIES, each=1)
    measured = set(run.table("measured").dropna(subset="importance")["id"])
    for row in best.to_dict("records"):
        families = Counter(family_of_id(each) for each in row["members"] if each in measured)
        sizes = listed(counted(count, in_print(family)) for family, count in families.most_common())
        leaders = listings.leaders(row)[:_NAMED]
        led = f", led by {listed(leaders)}" if leaders and not row["name"].startswith(leaders[0]) else ""
        yield Headline(f"{_change(row)}: {sizes}{led}.", "communities", _contrast(row), row["community"])
    if others := len(graded) - len(best) + run.record.communities_unlisted:
        yield Headline(f"{counted(others, 'more community', 'more communities')} changed.", "communities")


def _processes(run: RunFiles) -> Iterator[Headline]:
    for row in listings.foremost(listings.graded(run.optional_table("processes")), _PROCESSES, each=1).to_dict(
        "records"
    ):
        text = f"Among known sets, {_change(row)}: {counted(row['measured'], 'measured member')}."
        yield Headline(text, "processes", _contrast(row))


def _causes(run: RunFiles) -> Iterator[Headline]:
    for row in listings.foremost_causes(run.optional_table("upstream"), _CAUSES).to_dict("records"):
        text = (
            f"The {causes.NAME_OF_ROLE[row['role']]} {row['symbol']} may be {causes.activity_in_words(row)}, "
            f"to judge by {some(row['targets'], _NAMED, row['measured'])}."
        )
        yield Headline(text, "causes", row["contrast"])


def _hidden(run: RunFiles) -> Iterator[Headline]:
    hidden = run.optional_table("hidden").dropna(subset="direction")
    hubs = run.optional_table("hubs").query("role == 'hidden'")[["id", "contrast"]]
    for contrast, own in hubs.merge(hidden).groupby("contrast", sort=False):
        for way, rows in own.groupby("direction"):
            text = f"Not measured, but predicted to be {way} {in_contrast(str(contrast))}"
            yield Headline(f"{text}: {some(list(labels_of(rows)), _NAMED)}.", "hidden", str(contrast))


def _drugs(run: RunFiles) -> Iterator[Headline]:
    leads = run.optional_table("drugs").loc[lambda drugs: drugs["lead"].eq(True) & drugs["opposes"].eq(True)]
    if len(leads := leads.drop_duplicates("drug")):
        named = [f"{drug} (on {target})" for drug, target in leads[["drug", "symbol"]].to_numpy()]
        yield Headline(f"Drugs that oppose a change, as leads for the lab: {some(named, _NAMED)}.", "drugs")


def _contrast(row: Mapping[Any, Any]) -> str | None:
    return row["contrast"] if pd.notna(row["contrast"]) else None


def _change(row: Mapping[Any, Any]) -> str:
    """Such as `Glycolysis is up in tumour vs normal`."""
    name = row["name"]
    head = re.split(r" (?:of|in|by|to|between|from|with) | \(", name)[0]
    # A list of molecules is plural, but "Valine, leucine and isoleucine degradation" is one process.
    is_plural = bool(re.search(r"(?<![isu])s$| more$|, (.* )?\S*[A-Z\d]\S*$", head))
    verb, contrast = "are" if is_plural else "is", _contrast(row)
    way = f"{row['direction']} {in_contrast(contrast)}" if contrast and pd.notna(row["direction"]) else "enriched"
    return f"{name} {verb} {way}" + (" (not shown to stand out)" if row["grade"] == CHANGED else "")
