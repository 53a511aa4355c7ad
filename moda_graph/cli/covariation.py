"""The command that lists the genes and metabolites that vary together."""

import click

from moda_graph.cli.context import contrast_option, format_option, project, run_option, say
from moda_graph.cli.output import show

_LEADING_ROWS = 25
_ROWS_IN_ANY_CASE = 10
_SHOWN = ["community", "name", "contrast", "omic", "gene", "metabolite", "acts_on", "correlation", "fdr", "patients"]
_PAIR = ["contrast", "omic", "gene_id", "metabolite_id"]


@click.command()
@run_option
@contrast_option
@format_option
def covariation(run: str | None, contrast: str | None, form: str) -> None:
    """List the communities' genes and metabolites that vary together within the groups.

    It needs mRNA or proteins, and metabolites, from the same patients.
    """
    result = project().get_run(run)
    table = result.covariation
    if contrast:
        table = table[table["contrast"].isin(result.effects_in(contrast)["contrast"])]
    alpha = result.record["settings"]["communities"]["alpha"]
    pairs = table.drop_duplicates(_PAIR)
    found = int((pairs["fdr"] <= alpha).sum())
    shown = pairs.head(min(max(found, _ROWS_IN_ANY_CASE), _LEADING_ROWS))
    if form != "table":
        show(table, form)
    elif len(shown):
        show(shown[_SHOWN], form)

    if "measured_enzymes.tsv" not in result.record["files"]:
        from moda_models.sets.covariation import LEAST_PATIENTS

        say(
            "No omics share patients in this run. Covariation needs mRNA or proteins, and measured metabolites, from "
            f"at least {LEAST_PATIENTS} of the same patients."
        )
    elif "covariation.tsv" not in result.record["files"]:
        say("Its communities were last detected without the samples' values; run the study again.")
    elif pairs.empty:
        say("No listed community has a gene and a metabolite that can be tested on the shared samples.")
    else:
        say(f"{found:,} of {len(pairs):,} pairs vary together at an FDR of {alpha:g}; --format tsv gives all.")
        if found < len(shown):
            say(
                f"The others may be chance. Nor are they shown to be unrelated: with {pairs['patients'].max()} "
                "patients, weaker correlations go unseen."
            )


COMMANDS = (covariation,)
