"""Writing a study file, with comments that say what each line is for."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from moda_loaders.errors import InputError
from moda_loaders.settings import relative_to

_HELP = {
    "group": "the column or row that gives each sample's group",
    "pair": "the column that gives each sample's patient",
    "pair_pattern": "the part of a sample's name that is its patient",
    "contrasts": "each is [case, reference]; check the order",
    "scale": "counts, linear, log2, log_ratio or standardised; check this",
    "sample_column": "the sample table's column with this file's names",
}
_MORE = {
    "samples": (
        'pair = "patient"',
        'batch = "batch"',
        'covariates = ["age", "sex"]',
        'groups = { tumour = ["T2*", "T3*"] }',
    ),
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
    """Write these sections, such as `omics.mrna`. Paths become relative to the file."""

    def written(value: Any) -> str:
        if isinstance(value, Path):
            value = relative_to(value, path.parent)
        if isinstance(value, dict):
            return (
                "{ "
                + ", ".join(f"{tomlkit.key(key).as_string()} = {written(each)}" for key, each in value.items())
                + " }"
            )
        return (
            f"[{', '.join(map(written, value))}]"
            if isinstance(value, list | tuple)
            else str(tomlkit.item(value).as_string())
        )

    lines = ["# Paths are relative to this file. `moda check` shows what a run would use.", f"name = {written(name)}"]
    lines += [f"# {line}" for line in remark.splitlines()]
    for section, settings in sections.items():
        given = {key: value for key, value in settings.items() if value is not None}
        lines += ["", f"[{section}]"]
        lines += [
            f"{key} = {written(value)}" + (f"  # {_HELP[key]}" if key in _HELP else "") for key, value in given.items()
        ]
        lines += [
            f"# {line}" for line in _MORE.get(section.partition(".")[0], ()) if line.partition(" ")[0] not in given
        ]
    try:
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    except OSError as error:
        raise InputError(
            f"{path}: cannot be written ({error.strerror}); choose another place with --output."
        ) from error
