"""Small pieces of English."""

from collections.abc import Iterable, Sequence
from typing import Any


def in_print(name: object) -> str:
    """An omic or a kind of molecule as a manuscript writes it."""
    return {"mrna": "mRNA", "mirna": "miRNA", "flux": "predicted flux"}.get(str(name), str(name))


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def sample_count(count: int) -> str:
    return counted(count, "sample")


def listed(items: Iterable[Any]) -> str:
    """`a, b and c`."""
    names = list(map(str, items))
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def some(names: Sequence[str], most: int, total: int | None = None) -> str:
    """`a, b and 8 more`, of as many as there are or of a larger `total`."""
    others = (total or len(names)) - len(names[:most])
    return listed([*names[:most], *([f"{others:,} more"] if others > 0 else [])])
