"""Commands that prepare a study."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

import moda_graph
from moda_graph.cli.context import format_option, mirror_option, project, say
from moda_graph.cli.output import show

if TYPE_CHECKING:
    from moda_loaders.omics.questions import Choice, Question


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path))
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    default="study.toml",
    show_default=True,
    help="The file to write.",
)
@click.option("--name", help="The study's name.  [default: that of the output's folder]")
@click.option("--sheet", help="The sheet to read in a workbook.")
def init(files: tuple[Path, ...], output: Path, name: str | None, sheet: str | None) -> None:
    """Write a commented study file for your tables.

    Give matrices and any sample table, tables of results, or a list of molecules. Where they leave the omic, outcome,
    pairs or scale in doubt, you are asked.
    Without a terminal the choices are written into the file, for you to pick there.
    """
    left_open = []

    def ask(question: Question) -> Choice | None:
        answer = _prompt(question) if sys.stdin.isatty() and sys.stderr.isatty() else None
        if answer is None:
            left_open.append(question)
        return answer

    moda_graph.init_study(*files, output=output, name=name, sheet=sheet, project=project(), ask=ask)
    if not left_open:
        say(f"Wrote {output}. Read it, and then run `moda check {output}`.")
        return
    say(f"Wrote {output}, which will not run until you choose. Under each question in it, remove the # from one line:")
    for question in left_open:
        say(f"- {question.topic}: {question.text}")


def _prompt(question: Question) -> Choice | None:
    """There is no default, so that a doubtful choice is never made by pressing Enter."""
    say(f"\n{question.text}")
    for number, choice in enumerate(question.choices, 1):
        say(f"  {number}. {choice.meaning}")
    say("  0. decide later, in the file")
    picked: int = click.prompt("Number", type=click.IntRange(0, len(question.choices)), err=True)
    return question.choices[picked - 1] if picked else None


@click.command()
@click.argument("study_file", type=click.Path(path_type=Path), default="study.toml")
@click.option(
    "--table",
    "which",
    type=click.Choice(["omics", "contrasts", "mapping"]),
    help="Print this table alone; `mapping` has every feature.",
)
@format_option
def check(study_file: Path, which: str | None, form: str) -> None:
    """Show what a run would use: samples, designs, scales, missing values and what mapped."""
    found = project().check(study_file)
    show(getattr(found, which or "omics"), form)
    if form == "table" and not which and len(found.contrasts):
        click.echo()
        show(found.contrasts.drop(columns="paired"), form)
    for note in found.notes:
        say(note)


@click.command()
@click.argument("code", metavar="PROJECT")
@click.option("-o", "--output", type=click.Path(path_type=Path), help="The folder to fill.  [default: TCGA-PROJECT]")
@mirror_option
def tcga(code: str, output: Path | None, mirror: str | None) -> None:
    """Fetch a TCGA project's mRNA, miRNA, stages and survival, and write its study file.

    PROJECT is a code such as PRAD. Run it again to resume.
    """
    say(f"Ready: `moda run {moda_graph.fetch_tcga(code, output, mirror=mirror)}`.")


COMMANDS = (init, check, tcga)
