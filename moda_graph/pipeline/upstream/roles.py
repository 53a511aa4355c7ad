"""The kinds of cause, and the family of molecules that each is read from."""

from collections.abc import Callable
from typing import NamedTuple

from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.pipeline.upstream import enzymes, factors, mirnas
from moda_graph.pipeline.upstream.signatures import Judged, Signatures


class Role(NamedTuple):
    name: str
    reads: str
    judge: Callable[[Snapshot, Signatures], Judged]


ROLES: list[Role] = [
    Role("factor", "gene", factors.judge),
    Role("mirna", "gene", mirnas.judge),
    Role("enzyme", "metabolite", enzymes.judge),
]
