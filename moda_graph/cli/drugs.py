"""The command that lists the drugs that act on a run's hubs and causes."""

from typing import TYPE_CHECKING, Any

import click

from moda_graph.cli.context import all_option, contrast_option, format_option, project, run_option, say_wrapped
from moda_graph.cli.output import show, show_briefly

if TYPE_CHECKING:
    import pandas as pd

_LEADING_ROWS = 25
_ROWS_WITHOUT_LEADS = 10
_SHORT_ACTIONS = {"allosteric ": "", "positive ": "+ ", "negative ": "- ", " binding": ""}


@click.command()
@run_option
@contrast_option
@all_option
@format_option
def drugs(run: str | None, contrast: str | None, everything: bool, form: str) -> None:
    """List drugs that act on the hubs and upstream causes: leads for the lab, never for treatment.

    First come those whose stated mechanism opposes the change. The graph needs the source drugcentral.
    """
    from moda_graph.views.drug_notes import CAUTION

    result = project().get_run(run)
    table = result.drugs_in(contrast) if contrast else result.drugs
    if form != "table":
        show(table, form)
    elif len(table):
        _show_leading(table, everything)
    where = " in that contrast" if contrast else ""
    say_wrapped([CAUTION if len(table) else f"No drug of the graph acts on a hub or a leading cause{where}."])


def _show_leading(table: pd.DataFrame, everything: bool) -> None:
    """Unless it shows `everything`, a drug and a target that recur in several contrasts get one line."""
    shown, notes = table, []
    if not everything:
        distinct = table.drop_duplicates(["drug_id", "id", "direction"])
        shown = distinct[distinct["lead"]].head(_LEADING_ROWS)
        if shown.empty:
            shown = distinct.head(_ROWS_WITHOUT_LEADS)
            notes.append("None is a good lead: each binds weakly, or is likely to add to the change.")
    contrasts = table["contrast"].dropna().unique()
    show_briefly(_brief(shown, with_contrast=len(contrasts) > 1))
    if len(table) > len(shown):
        notes.append(f"And {len(table) - len(shown):,} more; --all or --format tsv gives all.")
    if len(contrasts) == 1:
        notes.append(f"Contrast: {contrasts[0]}. `up` is higher in the first group.")
    if (shown["genes"] > 1).any():
        notes.append("* Stated of a complex or family that the target is part of, and not of the target alone.")
    notes.append("MoA is the drug's stated mechanism of action; a concentration is a measured affinity.")
    say_wrapped(notes)


def _brief(table: pd.DataFrame, *, with_contrast: bool) -> pd.DataFrame:
    brief = table.assign(
        target=table["symbol"].mask(table["genes"] > 1, table["symbol"] + "*"),
        change=table["direction"],
        action=table["action"].fillna("").replace(_SHORT_ACTIONS, regex=True),
        opposes=table["opposes"].map({True: "yes", False: "no"}),
        evidence=[_evidence(row) for row in table.to_dict("records")],
    )
    contrast = ["contrast"] if with_contrast else []
    return brief[["drug", "target", "role", *contrast, "change", "action", "opposes", "evidence"]]


def _evidence(row: dict[Any, Any]) -> str:
    """Such as `MoA, 12 nM`."""
    parts = ["MoA"] if row["evidence"] == "mechanism" else []
    if (affinity := row["affinity"]) > 0:
        unit, exponent = next(
            (each for each in (("pM", 12), ("nM", 9), ("µM", 6)) if affinity > each[1] - 3), ("mM", 3)
        )
        parts.append(f"{float(f'{10 ** (exponent - affinity):.2g}'):g} {unit}")
    return ", ".join(parts)


COMMANDS = (drugs,)
