"""Telling a list of molecules from a table of measurements."""

from pathlib import Path
from typing import Any

from moda_loaders.errors import InputError
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.omics.guessing.families import recognise
from moda_loaders.omics.guessing.omic import possible_omics
from moda_loaders.omics.guessing.sections import name_sections
from moda_loaders.omics.lists import read_list
from moda_loaders.omics.questions import UNUSED, Ask
from moda_loaders.omics.study_file import MoleculeList


def as_list(path: Path, sheet: str | None, resolver: Resolver | None, ask: Ask) -> dict[str, dict[str, Any]]:
    """Its section, or none. Amounts without a sign may be one sample's counts, and so make no list."""
    if path.is_dir():
        return {}
    try:
        entries = read_list(MoleculeList(file=path, sheet=sheet), "")
    except InputError:
        return {}
    has_amounts = entries.signs is None and entries.strengths is not None and entries.strengths.max() > 0
    if has_amounts and path.suffix.lower() != ".rnk":
        return {}
    if (recognition := recognise(entries.features, resolver, entries.origin)).family is None:
        return {}
    omics = possible_omics(recognition.family, entries.features, [], None, path)
    ((section, question),) = name_sections([([path], omics)], "lists", ask)
    settings = {"omic": question, "file": path, "sheet": sheet, "numbers_are": recognition.numbers_are}
    return {} if section.startswith(UNUSED) else {section: settings}
