"""Writing a study file, with comments that say what each line is for."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from moda_loaders.errors import InputError
from moda_loaders.omics.questions import CHOOSE, Question, printable
from moda_loaders.settings import relative_to

REMARK = "#"  # the key of a section's comment

_HELP = {
    "group": "the column or row that gives each sample's group",
    "groups": "the sample names of each group",
    "pair": "the column that gives each sample's patient",
    "pair_pattern": "the part of a sample's name that is its patient",
    "contrasts": "each is [case, reference]",
    "exclude": "blanks, pools and calibrators",
    "values": "the quantity to read",
    "scale": "counts, linear, log2, log10, log_ratio or standardised",
    "sample_column": "the sample table's column with this file's names",
}
_MORE = {
    "samples": (
        'pair = "patient"',
        'batch = "batch"',
        'covariates = ["age", "sex"]',
        'trait = "BMI"',
        'survival = { time = "OS.time", event = "OS" }',
        'groups = { tumour = ["T2*", "T3*"] }',
    ),
    "lists": ('background = "all_that_were_measured.txt"',),
    "omics": (
        'id_table = "ids.csv"',
        'map = { "my name" = "its id" }',
        'numbers_are = "chebi"',
        'internal_standards = ["d8-valine"]',
        'normalise = "quotient"',
        'impute = "half_minimum"',
    ),
}


def require_new(path: Path) -> None:
    """Refuse to write over a user's file."""
    if path.exists():
        raise InputError(f"{path} already exists; move it, or choose another place with --output.")


def write_study(path: Path, name: str, sections: Mapping[str, Mapping[str, Any]], remark: str = "") -> None:
    """Write these sections, such as `omics.mrna`. Paths become relative to the file, and a `Question` becomes a
    commented line for each choice."""
    lines = [
        "# Paths are relative to this file. `moda check` shows what a run would use.",
        f"name = {_as_toml(name, path.parent)}",
        *(f"# {line}" for line in remark.splitlines()),
    ]
    for section, settings in sections.items():
        lines += ["", f"[{section}]", *_section_lines(section, settings, path.parent)]
    try:
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror}); choose another place with --output."
        ) from error


def _section_lines(section: str, settings: Mapping[str, Any], folder: Path) -> list[str]:
    given = {key: value for key, value in settings.items() if value is not None}
    lines = []
    for key, value in given.items():
        if isinstance(value, Question):
            lines += _question_lines(value, folder)
        elif key == REMARK:
            lines += [f"# {printable(line)}" for line in value.split("\n")]
        else:
            lines.append(f"{key} = {_as_toml(value, folder)}" + (f"  # {_HELP[key]}" if key in _HELP else ""))
    if more := [line for line in _MORE.get(section.partition(".")[0], ()) if line.partition(" ")[0] not in given]:
        lines += ["# Other settings, with example values:", *(f"#   {line}" for line in more)]
    return lines


def _question_lines(question: Question, folder: Path) -> list[str]:
    lines = [f"{CHOOSE}.{question.topic} = {_as_toml(question.text, folder)}  # remove one # below"]
    for choice in question.choices:
        is_heading = question.topic == "omic"
        line = f"[{choice.value}]" if is_heading else f"{choice.setting} = {_as_toml(choice.value, folder)}"
        lines.append(f"# {line}  # {choice.meaning}")
    return [*lines, ""]


def _as_toml(value: Any, folder: Path) -> str:
    if isinstance(value, Path):
        value = relative_to(value, folder)
    if isinstance(value, dict):
        entries = (f"{tomlkit.key(key).as_string()} = {_as_toml(each, folder)}" for key, each in value.items())
        return "{ " + ", ".join(entries) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(_as_toml(each, folder) for each in value)}]"
    return str(tomlkit.item(value).as_string())
