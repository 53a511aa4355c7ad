"""The command that names upstream causes, of a run or of a file of signatures."""

from pathlib import Path

import click

from moda_graph.cli.context import all_option, contrast_option, format_option, project, run_option, say, say_wrapped
from moda_graph.cli.output import show, show_briefly

_PER_ROLE = 10
_PER_ROLE_OF_MANY = 3
_MOST_ROWS = 60
_file = click.Path(path_type=Path)


@click.command()
@click.argument("file", required=False, type=_file)
@click.option("--omic", help="What FILE holds: mrna, protein or metabolite.  [default: mrna]")
@click.option("--id-table", type=_file, help="A table of identifiers for FILE's features.")
@click.option("--role", type=click.Choice(["factor", "mirna", "enzyme"]), help="Only this kind of cause.")
@run_option
@contrast_option
@all_option
@format_option
def upstream(
    file: Path | None,
    omic: str | None,
    id_table: Path | None,
    role: str | None,
    run: str | None,
    contrast: str | None,
    everything: bool,
    form: str,
) -> None:
    """List the transcription factors, miRNAs and enzymes whose targets moved as they would move them, best first.

    Given a FILE of features by signatures (fold changes, or single patients' z-scores), it needs no run, and
    --contrast names one of its columns.
    """
    from moda_graph.views import causes

    if (file and run) or (not file and (omic or id_table)):
        raise click.UsageError("--run is for a run's causes, and --omic and --id-table are for those of a FILE.")
    if file:
        table = project().upstream(file, omic or "mrna", id_table=id_table)
        table, has_samples = causes.in_signature(table, contrast) if contrast else table, False
    else:
        result = project().get_run(run)
        table = result.upstream_in(contrast) if contrast else result.upstream
        has_samples = bool(result.record["contrasts"])
    table = shown = table[table["role"] == role] if role else table
    if form != "table":
        show(table, form)
    elif len(table):
        key = "signature" if file else "contrast"
        if not everything:
            shown = table[table["rank"] <= (_PER_ROLE if table[key].nunique() <= 2 else _PER_ROLE_OF_MANY)]
            shown = causes.grouped(shown, key).head(_MOST_ROWS)
        show_briefly(causes.brief(shown, key))
        if len(table) > len(shown):
            say(f"And {len(table) - len(shown):,} more; --all or --format tsv gives all.")
    say_wrapped(causes.notes(shown, "signature" if file else "contrast", has_samples=has_samples))


COMMANDS = (upstream,)
