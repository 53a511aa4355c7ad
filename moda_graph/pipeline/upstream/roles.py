"""The kinds of cause, and the family of molecules that each is read from."""

from collections.abc import Callable
from typing import NamedTuple

from moda_graph.pipeline.snapshot import Snapshot
from moda_graph.pipeline.upstream import enzymes, factors, mirnas
from moda_graph.pipeline.upstream.metabolism import read_metabolism
from moda_graph.pipeline.upstream.signatures import Judged, Signatures


class Role(NamedTuple):
    name: str
    reads: str
    judge: Callable[[Snapshot, Signatures], Judged]
    # Whether its activity is a z that allows for what other causes, or the traits of its targets, explain.
    is_adjusted: bool = False


ROLES: list[Role] = [
    Role("factor", "gene", factors.judge, is_adjusted=True),
    Role("mirna", "gene", mirnas.judge, is_adjusted=True),
    Role("enzyme", "metabolite", enzymes.judge),
]


def prepare_roles(snapshot: Snapshot) -> None:
    """Work out now what depends on the graph alone, so that no run has to."""
    factors.prepare(snapshot)
    mirnas.proven_targets(snapshot)
    snapshot.cached(read_metabolism)
