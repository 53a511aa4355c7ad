"""The sections of a study file, for a user's tables."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from moda_loaders.errors import InputError, some_of
from moda_loaders.grid import Grid
from moda_loaders.identifiers.resolver import Resolver
from moda_loaders.omics.annotations import LABEL, feature_columns
from moda_loaders.omics.contrasts import side_by_side
from moda_loaders.omics.formats import open_export
from moda_loaders.omics.guessing.families import recognise
from moda_loaders.omics.guessing.file_groups import grouping_by_files
from moda_loaders.omics.guessing.groups import Attributes, Grouping, choose_groups, grouping_by_names, groupings_in
from moda_loaders.omics.guessing.omic import possible_omics
from moda_loaders.omics.guessing.pairs import choose_pairs
from moda_loaders.omics.guessing.sample_table import as_sample_table, attributes_of, find_sample_table
from moda_loaders.omics.guessing.scale import MEANINGS, possible_scales
from moda_loaders.omics.guessing.sections import OmicFiles, name_sections, sort_into_omics
from moda_loaders.omics.guessing.survey import Survey, survey_with_table, survey_without_table
from moda_loaders.omics.questions import UNUSED, Ask, Choice, Question
from moda_loaders.omics.results import HEADINGS
from moda_loaders.omics.samples import read_samples
from moda_loaders.omics.study_file import Identifiers, Samples
from moda_loaders.omics.writing import REMARK
from moda_loaders.settings import validate
from moda_loaders.table import Table
from moda_loaders.text import read_text

Sections = dict[str, dict[str, Any]]

_TAKEN_FOR_MRNA = "Gene symbols with no sign of proteins are read as mRNA. For proteins, write [omics.protein] above."
_ROWS_TO_FIND_HEADER = 10


def guess_study(paths: Sequence[Path], *, sheet: str | None, resolver: Resolver | None, ask: Ask) -> Sections:
    """The sections for these matrices and at most one sample table, or for these tables of results.

    Each doubt goes to `ask`. One that it leaves open stands as a `Question` in place of the setting's value.
    """
    class_file = next((path for path in paths if path.suffix.lower() == ".cls"), None)
    paths = [path for path in paths if path != class_file]
    if not paths:
        raise InputError("No table was given; give at least one table of measurements or results.")
    sheets = {path: sheet if path.suffix.lower().startswith(".xls") else None for path in paths}
    grids = {path: open_export(path, "", sheet=sheets[path]) for path in paths}
    results = {path: table for path, grid in grids.items() if (table := _as_results(grid))}
    if not results:
        return _for_measurements(grids, class_file, sheets, resolver, ask)
    if len(results) < len(grids):
        raise InputError(
            f"{next(iter(results))} holds results, which cannot be mixed with measurements; give one kind of file."
        )
    return _for_results(results, sheets, resolver, ask)


def _as_results(grid: Grid) -> Table | None:
    """The columns beside the statistics, if this is a table of results."""
    for row, cells in enumerate(grid.cells.head(_ROWS_TO_FIND_HEADER).rows()):
        table = Table(grid.origin, [cell or "" for cell in cells], grid.cells.slice(row + 1))
        with suppress(InputError):
            statistics = {position for block in side_by_side(table, HEADINGS).values() for position in block}
            others = [position for position in range(len(cells)) if position not in statistics]
            return Table(grid.origin, [table.header[each] for each in others], table.cells[:, others])
    return None


def _for_results(
    results: Mapping[Path, Table], sheets: Mapping[Path, str | None], resolver: Resolver | None, ask: Ask
) -> Sections:
    """Tables of one omic are its contrasts."""
    tables: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    databases = {}
    for path, table in results.items():
        features = feature_columns(table, Identifiers()) if table.header else None
        if features is None or features[LABEL].is_null().all():
            raise InputError(f"{table.origin}: its features have no names; add a column of them.")
        recognition = recognise(features, resolver, table.origin)
        omics = possible_omics(recognition.family, features, table.header, None, path)
        tables[omics].append(path)
        databases[path] = recognition.numbers_are
    candidates = [(paths, omics) for omics, paths in tables.items()]
    return {
        section: {
            "omic": question,
            "file": _one_or_list(paths),
            "sheet": sheets[paths[0]],
            "numbers_are": databases[paths[0]],
        }
        for (paths, _), (section, question) in zip(candidates, name_sections(candidates, "results", ask), strict=True)
        if not section.startswith(UNUSED)
    }


def _for_measurements(
    grids: Mapping[Path, Grid],
    class_file: Path | None,
    sheets: Mapping[Path, str | None],
    resolver: Resolver | None,
    ask: Ask,
) -> Sections:
    table_path = find_sample_table(grids)
    table = as_sample_table(grids[table_path]) if table_path else None
    matrices = {path: grid for path, grid in grids.items() if path != table_path}
    surveys = (
        [survey_with_table(*each, table) for each in matrices.items()] if table else survey_without_table(matrices)
    )
    omics = sort_into_omics(surveys, resolver)

    samples: dict[str, Any] = {}
    group_of_file: dict[Path, str] = {}
    if table and table_path:
        id_column = _id_column(table, surveys)
        samples = {"file": table_path, "sheet": sheets[table_path], "id": id_column}
        attributes = attributes_of(table, id_column, {row for survey in surveys for row in survey.samples})
        groupings = groupings_in(attributes)
    elif class_file:
        samples, attributes = {"file": class_file}, {}
        groupings = _groupings_in_class_file(class_file, grids[surveys[0].path])
    else:
        attributes = _merged_attributes(surveys)
        groupings, group_of_file = _groupings_without_table(attributes, omics)
    if not groupings:
        raise _no_groups(table_path or class_file, surveys)

    named = name_sections([(each.paths, each.omics) for each in omics], "omics", ask)
    group_settings, possible = choose_groups(groupings, ask)
    sections = {"samples": samples | group_settings | choose_pairs(attributes, possible, ask)}
    for omic, (section, question) in zip(omics, named, strict=True):
        if section.startswith(UNUSED):
            continue
        first = omic.files[0]
        sections[section] = {
            REMARK: _TAKEN_FOR_MRNA if omic.is_mrna_by_default else None,
            "omic": question,
            "file": {group_of_file[path]: path for path in omic.paths} if group_of_file else _one_or_list(omic.paths),
            "sheet": sheets[first.path],
            "scale": _scale(omic, omic.omics if question else [section.partition(".")[2]], ask),
            "sample_column": first.sample_column if first.sample_column != samples.get("id") else None,
            "numbers_are": omic.numbers_are,
        }
    return sections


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
    attributes: Attributes, omics: Sequence[OmicFiles]
) -> tuple[list[Grouping], dict[Path, str]]:
    """From rows or columns of the files, or else a file for each group, or else the samples' names. With a file for
    each group, also each file's."""
    in_files = groupings_in(attributes)
    if not all(each.is_background for each in in_files):
        return in_files, {}
    by_names = grouping_by_names(
        list(dict.fromkeys(name for omic in omics for each in omic.files for name in each.samples))
    )
    # Files that each hold several of the named groups are batches.
    are_batches = by_names and any(
        len({by_names.labels[name] for name in each.samples}) > 1 for omic in omics for each in omic.files
    )
    if any(len(omic.files) > 1 for omic in omics) and not (are_batches and by_names and by_names.reference):
        by_files, group_of_file = grouping_by_files([omic.files for omic in omics])
        return [by_files] if by_files.is_usable else [], group_of_file
    return [by_names] if by_names and not by_names.is_background else in_files, {}


def _no_groups(table_path: Path | None, surveys: Sequence[Survey]) -> InputError:
    if table_path:
        return InputError(
            f"{table_path}: no column puts the measured samples in groups of two or more; add a column headed group."
        )
    per_file = " If each file is a group, give every sample a name of its own." if len(surveys) > 1 else ""
    return InputError(
        f"{surveys[0].path}: no row or column looks like groups; add a sample table with the columns sample and "
        f"group.{per_file}"
    )


def _scale(omic: OmicFiles, omics: Sequence[str], ask: Ask) -> str | Question:
    """Every scale that the values allow under any of the omics that they may be."""
    kinds = dict.fromkeys(each in ("mrna", "mirna") for each in omics)
    scales = dict.fromkeys(
        scale for is_rna in kinds for each in omic.files for scale in possible_scales(each.values, is_rna=is_rna)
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
