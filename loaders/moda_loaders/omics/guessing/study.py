"""The sections of a study file, for a user's tables."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from moda_loaders.errors import InputError, some_of
from moda_loaders.grid import Grid
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.omics.guessing.controls import leaving_out, technical_controls, without
from moda_loaders.omics.guessing.families import recognise
from moda_loaders.omics.guessing.file_groups import grouping_by_files
from moda_loaders.omics.guessing.given import Given, as_results, open_given, sheets_of
from moda_loaders.omics.guessing.groups import Attributes, Grouping, choose_groups, grouping_by_names, groupings_in
from moda_loaders.omics.guessing.lists import as_list
from moda_loaders.omics.guessing.omic import possible_omics
from moda_loaders.omics.guessing.outcomes import choose_outcome
from moda_loaders.omics.guessing.pairs import choose_pairs
from moda_loaders.omics.guessing.sample_table import as_sample_table, attributes_of, find_sample_table
from moda_loaders.omics.guessing.scale import MEANINGS, possible_scales
from moda_loaders.omics.guessing.sections import OmicFiles, name_sections, sort_into_omics
from moda_loaders.omics.guessing.survey import Survey, survey_with_table, survey_without_table
from moda_loaders.omics.questions import UNUSED, Ask, Choice, Question
from moda_loaders.omics.results import read_results
from moda_loaders.omics.samples import read_samples
from moda_loaders.omics.shapes.export import as_export
from moda_loaders.omics.study_file import Results, Samples
from moda_loaders.omics.writing import REMARK
from moda_loaders.settings import validate
from moda_loaders.table import Table
from moda_loaders.text import read_text

Sections = dict[str, dict[str, Any]]

_TAKEN_FOR_MRNA = "Gene symbols with no sign of proteins are read as mRNA. For proteins, write [omics.protein] above."


def guess_study(paths: Sequence[Path], *, sheet: str | None, resolver: Resolver | None, ask: Ask) -> Sections:
    """The sections for these measurements and at most one sample table, or for tables of results, or for one list.

    Each doubt goes to `ask`. One that it leaves open stands as a `Question` in place of the setting's value.
    """
    class_file = next((path for path in paths if path.suffix.lower() == ".cls"), None)
    paths = [path for path in paths if path != class_file]
    if not paths:
        raise InputError("No table was given; give at least one table of measurements or results.")
    sheets = sheets_of(paths, sheet)
    if results := as_results(sheets):
        return _for_results(results, sheets, resolver, ask)
    try:
        return _for_measurements(open_given(sheets, ask), class_file, resolver, ask)
    except InputError:
        if len(paths) == 1 and (listed := as_list(paths[0], sheets[paths[0]], resolver, ask)):
            return listed
        raise


def _for_results(
    results: Mapping[Path, list[str]], sheets: Mapping[Path, str | None], resolver: Resolver | None, ask: Ask
) -> Sections:
    """Tables of one omic are its contrasts. `results` has the headings of each."""
    tables: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    databases, notes = {}, {}
    for path, headings in results.items():
        # Whether contrasts are stacked is for the study file to say, if the table does not.
        contrasts = read_results(path, "", Results(file=path, sheet=sheets[path], contrast_column=""))
        features = contrasts[0].features
        recognition = recognise(features, resolver, contrasts[0].origin)
        tables[possible_omics(recognition.family, features, headings, None, path)].append(path)
        databases[path], notes[path] = recognition.numbers_are, [note for each in contrasts for note in each.notes]
    candidates = [(paths, omics) for omics, paths in tables.items()]
    return {
        section: {
            REMARK: _remark(note for path in paths for note in notes[path]),
            "omic": question,
            "file": _one_or_list(paths),
            "sheet": sheets[paths[0]],
            "numbers_are": databases[paths[0]],
        }
        for (paths, _), (section, question) in zip(candidates, name_sections(candidates, "results", ask), strict=True)
        if not section.startswith(UNUSED)
    }


def _for_measurements(
    given: Mapping[Path, Given], class_file: Path | None, resolver: Resolver | None, ask: Ask
) -> Sections:
    grids = {path: each.grid for path, each in given.items()}
    table_path = find_sample_table(grids)
    table = as_sample_table(given[table_path].as_written()) if table_path else None
    matrices = {path: grid for path, grid in grids.items() if path != table_path}
    surveys = (
        [survey_with_table(*each, table) for each in matrices.items()] if table else survey_without_table(matrices)
    )
    omics = sort_into_omics(surveys, resolver)

    samples: dict[str, Any] = {}
    group_of_file: dict[Path, str] = {}
    if table and table_path:
        id_column = _id_column(table, surveys)
        samples = {"file": table_path, "sheet": given[table_path].sheet, "id": id_column}
        described = attributes_of(table, id_column, {row for survey in surveys for row in survey.samples})
        controls = technical_controls({name for labels in described.values() for name in labels}, described)
        groupings = groupings_in(attributes := without(described, controls))
    elif class_file:
        samples, attributes, described, controls = {"file": class_file}, {}, {}, []
        groupings = _groupings_in_class_file(class_file, grids[surveys[0].path])
    else:
        described = _merged_attributes(surveys)
        names = {name for survey in surveys for name in survey.samples}
        controls = technical_controls(names, described, is_olink=any(each.quantity == "NPX" for each in surveys))
        groupings, group_of_file = _groupings_without_table(attributes := without(described, controls), omics, controls)
    outcome = {} if groupings else choose_outcome(attributes, ask)
    if not (groupings or outcome):
        raise _no_groups(table_path or class_file, surveys, controls)

    named = name_sections([(each.paths, each.omics) for each in omics], "omics", ask)
    group_settings, possible = choose_groups(groupings, ask) if groupings else (outcome, [])
    pairs = choose_pairs(attributes, possible, ask) if groupings else {}
    sections = {"samples": samples | group_settings | pairs | leaving_out(controls, described, possible)}
    for omic, (section, question) in zip(omics, named, strict=True):
        if section.startswith(UNUSED):
            continue
        first, files = omic.files[0], [given[path] for path in omic.paths]
        notes = [note for each in files for note in as_export(each.grid).notes]
        paths = [path for each in files for path in each.paths]
        sections[section] = {
            REMARK: _remark([*notes, _TAKEN_FOR_MRNA] if omic.is_mrna_by_default else notes),
            "omic": question,
            "file": {group_of_file[path]: path for path in omic.paths} if group_of_file else _one_or_list(paths),
            "sheet": files[0].sheet,
            "values": files[0].values,
            "scale": _scale(omic, omic.omics if question else [section.partition(".")[2]], ask),
            "sample_column": first.sample_column if first.sample_column != samples.get("id") else None,
            "numbers_are": omic.numbers_are,
            "id_table": files[0].id_table,
        }
    return sections


def _remark(notes: Iterable[str]) -> str | None:
    return "\n".join(dict.fromkeys(notes)) or None


def _id_column(table: Table, surveys: Sequence[Survey]) -> str:
    """A column that has a name in every row, if possible one that the files use."""
    used = [survey.sample_column for survey in surveys if survey.sample_column is not None]
    unique = [heading for heading in table.header if heading and table.column(heading).is_unique().all()]
    return next((heading for heading in used + unique if not table.column(heading).has_nulls()), used[0])


def _groupings_in_class_file(path: Path, grid: Grid) -> list[Grouping]:
    """GSEA's file names the classes on its second line."""
    lines = read_text(path).strip().splitlines()
    classes = lines[1].replace("#", " ").split() if len(lines) > 1 else []
    settings = validate(Samples, {"file": path.resolve(), "contrasts": list(pairwise(classes))}, path)
    samples = read_samples(settings, {("", 0): grid}).samples
    grouping = Grouping(dict(zip(samples["id"], samples["group"], strict=True)))
    return [grouping] if grouping.is_usable else []


def _merged_attributes(surveys: Sequence[Survey]) -> Attributes:
    merged: Attributes = defaultdict(dict)
    for survey in surveys:
        for heading, labels in survey.attributes.items():
            merged[heading] |= labels
    return merged


def _groupings_without_table(
    attributes: Attributes, omics: Sequence[OmicFiles], controls: Collection[str]
) -> tuple[list[Grouping], dict[Path, str]]:
    """From rows or columns of the files, or else a file for each group, or else the samples' names. With a file for
    each group, also each file's."""
    in_files = groupings_in(attributes)
    if not all(each.is_background for each in in_files):
        return in_files, {}
    names = dict.fromkeys(name for omic in omics for each in omic.files for name in each.samples)
    by_names = grouping_by_names([name for name in names if name not in controls])
    # Files that each hold several of the named groups are batches.
    are_batches = by_names and any(
        len({by_names.labels[name] for name in each.samples if name not in controls}) > 1
        for omic in omics
        for each in omic.files
    )
    if any(len(omic.files) > 1 for omic in omics) and not (are_batches and by_names and by_names.reference):
        by_files, group_of_file = grouping_by_files([omic.files for omic in omics])
        return [by_files] if by_files.is_usable else [], group_of_file
    return [by_names] if by_names and not by_names.is_background else in_files, {}


def _no_groups(table_path: Path | None, surveys: Sequence[Survey], controls: Collection[str]) -> InputError:
    if table_path:
        return InputError(
            f"{table_path}: no column puts the measured samples in groups of two or more; add a column headed group."
        )
    first = surveys[0]
    names = [name for name in first.samples if name not in controls]
    if len(surveys) == len(names) == 1:
        return InputError(
            f"{first.path}: it holds only one sample, '{names[0]}', and a study compares groups; export all the "
            "samples, or give the other samples' files too."
        )
    per_file = " If each file is a group, give every sample a name of its own." if len(surveys) > 1 else ""
    return InputError(
        f"{first.path}: no row or column looks like groups of its {len(names):,} samples ({some_of(names)}); add a "
        f"sample table with the columns sample and group, and give it to `moda init` too.{per_file}"
    )


def _scale(omic: OmicFiles, omics: Sequence[str], ask: Ask) -> str | Question:
    """Every scale that the values allow under any of the omics that they may be."""
    kinds = dict.fromkeys(each in ("mrna", "mirna") for each in omics)
    scales = dict.fromkeys(
        scale
        for is_rna in kinds
        for each in omic.files
        for scale in possible_scales(each.values, each.quantity, is_rna=is_rna)
    )
    if len(scales) == 1:
        return next(iter(scales))
    least, most = min(np.nanmin(each.values) for each in omic.files), max(np.nanmax(each.values) for each in omic.files)
    question = Question(
        "scale",
        f"The values in {some_of(path.name for path in omic.paths)} run from about {least:.3g} to {most:.3g}. Are "
        f"they {' or '.join(scales)}?",
        tuple(Choice("scale", scale, MEANINGS[scale]) for scale in scales),
    )
    answer = ask(question)
    return str(answer.value) if answer else question


def _one_or_list(paths: Sequence[Path]) -> Path | Sequence[Path]:
    return paths[0] if len(paths) == 1 else paths
