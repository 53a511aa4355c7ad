"""A run's record in words: what was found, and how far to trust it."""

import pandas as pd

from moda_graph.results.record import RunRecord, Skill, Verdict
from moda_models.skill.states import NO_SKILL, UNTESTABLE


def in_print(name: object) -> str:
    """An omic or a kind of molecule as a manuscript writes it."""
    return {"mrna": "mRNA", "mirna": "miRNA", "flux": "predicted flux"}.get(str(name), str(name))


def caveats(record: RunRecord) -> list[str]:
    """What a reader must know before relying on the hubs and communities."""
    results, notes = record.results, list(record.caveats)
    if not results.disease_related:
        notes.append(
            "No community is significant, so there are no hubs. The best ten communities are leads only; "
            "`moda communities` lists them, and `moda hubs --candidates` their untested hidden members."
        )
    if "differential" not in results.tests:
        notes.append(
            "Without samples, communities could not be tested against shuffled labels. The one test that was "
            "made also passes molecules that are merely co-expressed, so the q-values are optimistic."
        )
    if not record.training.epochs:
        notes.append("Too few molecules were measured to train the model, so no hidden hub is named.")
    if failed := [kind for kind, each in record.holdout.kinds.items() if each.state == NO_SKILL]:
        unless = ", unless its borrowed values show some" if record.holdout.borrowing else ""
        notes.append(f"The self-check found no skill for: {', '.join(failed)}. No hidden one is a hub{unless}.")
    if results.hidden_hubs:
        notes.append(
            "Hubs that are not measured are predictions; confirm them by measurement. `hit_rate` is how often "
            "held-out molecules predicted as high proved to be in the top quarter, where chance is 0.25."
        )
    if results.candidates:
        notes.append(
            f"Untested candidates: {results.candidates}. These hidden members of disease-related communities are of "
            "kinds whose predictions cannot be tested here; `moda hubs --candidates` lists them."
        )
    return notes


def summary(record: RunRecord) -> str:
    """What the run used and found, in a few lines."""
    network, results = record.network, record.results
    lines = [
        f"{omic}: {each.mapped:,} of {each.features:,} {'predicted and used' if omic == 'flux' else 'mapped'}"
        for omic, each in record.mapping.items()
    ]
    for each in record.contrasts:
        absent = f"; {each.samples_absent} of the study's samples are not in the file" if each.samples_absent else ""
        lines.append(
            f"{each.omic}, {each.case} against {each.reference}: {each.design}, {each.cases} and "
            f"{each.references} patients{absent}"
        )
    lines += [f"borrowed from '{each.run}': {each.molecules:,} molecules" for each in record.borrowed]
    lines += [
        f"network: {record.seeds} seeds, {network.molecules:,} molecules "
        f"({network.measured:,} measured), {network.edges:,} edges",
        *_self_check(record),
        f"communities: {results.disease_related} of {results.communities:,} disease-related",
        f"hubs: {results.hubs}, of which {results.hidden_hubs} not measured"
        + (f" and {results.predicted_hubs} more only predicted as flux" if record.flux else ""),
    ]
    return "\n".join([f"Run '{record.name}'", *(f"  {line}" for line in lines), *caveats(record)])


class KindVerdict(Verdict):
    kind: str
    borrowed: bool


def verdicts(record: RunRecord) -> list[KindVerdict]:
    """The self-check, a row per kind, and another for those of a kind that borrowed runs measured."""
    return [
        KindVerdict(kind=kind, borrowed=borrowed, **dict(verdict))
        for borrowed, kinds in ((False, record.holdout.kinds), (True, record.holdout.borrowing))
        for kind, verdict in kinds.items()
    ]


def skill_table(record: RunRecord) -> pd.DataFrame:
    """Those verdicts as a table."""
    figures = [name for name in Skill.model_fields if name != "molecules"]
    table = pd.DataFrame(map(dict, verdicts(record)), columns=["kind", "borrowed", "state", "molecules", *figures])
    return table.astype(dict.fromkeys(figures, float))


def _self_check(record: RunRecord) -> list[str]:
    lines = [
        f"self-check, {each.kind}{' with borrowed values' if each.borrowed else ''}: {each.state}; Spearman "
        f"{each.model:.2f} ({each.low:.2f} to {each.high:.2f}) on {each.molecules:,} held out, "
        f"random walk {each.random_walk:.2f}"
        for each in verdicts(record)
        if each.state != UNTESTABLE
    ]
    untestable = ", ".join(each.kind for each in verdicts(record) if each.state == UNTESTABLE)
    if untestable:
        lines.append(f"self-check, {untestable}: untestable, too few measured")
    return lines
