"""Which heading is which sample, however a program has spelled or decorated its name."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence

from moda_loaders.grid import fold
from moda_loaders.omics.quantities import split_heading, without_file_ending, without_run_file
from moda_loaders.table import Table

NAMES_DISAGREE = "correct the sample table, or give it a column with the names as this file has them"
_REPEATED_RUN = re.compile(r"(.*\d)[ _.-](\d)")
_SHORT_NUMBER = re.compile(r"\d{1,3}")


def match_names(names: Sequence[str], headings: Sequence[str]) -> dict[str, list[int]]:
    """The headings that stand for each name. The closest spelling that finds the most names is used."""
    lengths = {len(_loose(name)) for name in names if _loose(name).startswith("tcga-")}

    def barcode(name: str) -> str:
        # A sample's barcode starts its aliquots'. A patient's, at 12 characters, would fit tumour and normal alike.
        return _loose(name)[: min(lengths)] if lengths and min(lengths) >= 15 else _loose(name)

    best: dict[str, list[int]] = {}
    spellings: tuple[Callable[[str], str], ...] = (str, fold, _loose, barcode, _undecorated)
    for spelled in spellings:
        places, keys = defaultdict(list), Counter(map(spelled, set(names)))
        for position, heading in enumerate(headings):
            places[spelled(heading)].append(position)
        found = {name: places[key] for name in names if (key := spelled(name)) in places and keys[key] == 1}
        # `ctl1 TPM` and `ctl1 count` are not one sample twice.
        if len(found) > len(best) and (spelled is not _undecorated or all(len(each) == 1 for each in found.values())):
            best = found
        if len(best) == len(names):
            break
    return best


def match_within(
    names: Sequence[str], headings: Sequence[str], details: Mapping[str, Hashable]
) -> dict[str, list[int]]:
    """Names that are whole words of one heading each, as ctl1 is of `20240105_ctl1_Slot2`. One doubt voids them all.

    Failing that, `62_1` and `62_2` are the two headings that start with 62, in their order. That needs the sample
    table's other `details` of them to be the same, so that the order cannot matter.
    """
    spaced = {position: f"-{_hyphenated(heading)}-" for position, heading in enumerate(headings)}
    found = {}
    for name in names:
        # A patient's barcode says nothing of the tissue, and a short number may as well count the runs.
        if not (name.upper().startswith("TCGA") or _SHORT_NUMBER.fullmatch(name)):
            word = f"-{_undecorated(name)}-"
            if places := [position for position, heading in spaced.items() if word in heading]:
                found[name] = places
    taken = [position for places in found.values() for position in places]
    by_words = found if len(set(taken)) == len(taken) == len(found) else {}
    return max(by_words, _match_repeated_runs(names, spaced, details), key=len)


def _match_repeated_runs(
    names: Sequence[str], headings: Mapping[int, str], details: Mapping[str, Hashable]
) -> dict[str, list[int]]:
    runs = defaultdict(list)
    for name in sorted(names):
        if parts := _REPEATED_RUN.fullmatch(name):
            runs[f"-{_loose(parts[1])}-"].append(name)
    found: dict[str, list[int]] = {}
    for start, own in runs.items():
        places = [position for position, heading in headings.items() if heading.startswith(start)]
        if places and (len(places) != len(own) or len({details.get(name, name) for name in own}) > 1):
            return {}
        found |= {name: [place] for name, place in zip(own, places, strict=False)}
    return found


def details_of(table: Table, heading: str) -> dict[str, Hashable]:
    """What else a sample table says about each name in this column."""
    if heading not in table.header:
        return {}
    own = table.header.index(heading)
    return {row[own]: row[:own] + row[own + 1 :] for row in table.cells.iter_rows()}


def is_spelling_of(name: str, heading: str) -> bool:
    """Whether a heading is the name itself, as against having it for a part."""
    return bool(match_names([name], [heading]))


def gist_of(name: str) -> str:
    """Enough of a name to tell which line holds the samples, however it is spelled."""
    if not name.isalnum():
        name = without_file_ending(without_run_file(_without_quantity(name)))
    bare = re.sub(r"^.*[/\\]|(\.sorted)?\.[sb]am$|^x(?=\d)|[\W_]", "", _plain_number(name).lower())
    return bare[:12] if bare.startswith("tcga") else bare


def _loose(name: str) -> str:
    """R puts an X before a digit and dots for hyphens; featureCounts gives a BAM file's path."""
    name = re.sub(r"^.*[/\\](?=.*\.[sb]am$)|(\.sorted)?\.[sb]am$|^x(?=\d)", "", fold(_plain_number(name)))
    return _hyphenated(name)


def _hyphenated(name: str) -> str:
    return re.sub(r"[\W_]+", "-", fold(name))


def _undecorated(name: str) -> str:
    return _loose(without_file_ending(without_run_file(_without_quantity(name))))


def _without_quantity(name: str) -> str:
    return (parts[1] or name) if (parts := split_heading(name)) else name


def _plain_number(name: str) -> str:
    """Spreadsheets and pandas turn 07 into 7, and 7 into 7.0."""
    return re.sub(r"^0*(\d+)(\.0+)?$", r"\1", name)
