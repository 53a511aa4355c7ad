"""Groups that are given as a file each."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from moda_loaders.errors import InputError, some_of
from moda_loaders.grid import fold
from moda_loaders.omics.guessing.groups import Grouping, grouping_by_names
from moda_loaders.omics.guessing.survey import Survey

_TCGA_SAMPLE_TYPE = re.compile(r"TCGA\W\w\w\W\w{4}\W(\d\d)")
_TCGA_GROUPS = {"01": "tumour", "06": "metastasis", "11": "normal"}
_EXTENSIONS = re.compile(r"(\.(csv|tsv|txt|tab|xlsx?|gct|h5ad|gz|bz2|xz|zip))+$", re.IGNORECASE)


def grouping_by_files(omics: Sequence[Sequence[Survey]]) -> tuple[Grouping, dict[Path, str]]:
    """The groups, and each file's. Files of different omics are of one group if they share samples, or else a label."""
    group_of_sample: dict[str, str] = {}
    group_of_file: dict[Path, str] = {}
    is_disputed = False
    for files in sorted(omics, key=len, reverse=True):
        known = {fold(group): group for group in group_of_file.values()}
        for survey, label in zip(files, _labels(files), strict=True):
            shared = {group_of_sample[sample] for sample in survey.samples if sample in group_of_sample}
            group = next(iter(shared)) if shared else known.get(fold(label), label)
            if len(shared) > 1 or (known and fold(group) not in known) or known.get(fold(label), group) != group:
                raise InputError(
                    f"{survey.path}: its name and samples do not fit one of the other files' groups "
                    f"({some_of(known.values())}); add a sample table with the columns sample and group."
                )
            group_of_file[survey.path] = group
            group_of_sample |= dict.fromkeys(survey.samples, group)
        if len({group_of_file[survey.path] for survey in files}) < len(files):
            raise InputError(
                f"{files[0].path} and {files[1].path}: nothing tells their groups apart; add a sample table with the "
                "columns sample and group."
            )

    grouping, by_names = Grouping(group_of_sample), grouping_by_names(list(group_of_sample))
    if by_names and by_names.reference and grouping.is_usable and grouping.reference:
        is_disputed = set(by_names.members[by_names.reference]) != set(grouping.members[grouping.reference])
    return Grouping(group_of_sample, is_disputed=is_disputed), group_of_file


def _labels(files: Sequence[Survey]) -> list[str]:
    """What TCGA's barcodes say, or else the part of each file's path that the others lack."""
    by_barcodes = [label for survey in files if (label := _tcga_group(survey.samples))]
    if len(set(by_barcodes)) == len(files):
        return by_barcodes
    names = [_EXTENSIONS.sub("", survey.path.name) for survey in files]
    if len(set(names)) < len(names):
        names = [f"{survey.path.resolve().parent.name} {name}" for survey, name in zip(files, names, strict=True)]
    parts = [re.split(r"[\s_.-]+", name) for name in names]
    in_all = {
        part for part, count in Counter(part for own in parts for part in set(own)).items() if count == len(files)
    }
    labels = ["_".join(part for part in own if part not in in_all) for own in parts]
    # Of "smoker" and "non-smoker", or "batch 1" and "batch 2", the whole name is the label.
    return labels if all(re.search(r"[^\W\d_]", label) for label in labels) else names


def _tcga_group(samples: Sequence[str]) -> str | None:
    types = {found[1] if (found := _TCGA_SAMPLE_TYPE.match(sample)) else "" for sample in samples}
    return _TCGA_GROUPS.get(types.pop()) if len(types) == 1 else None
