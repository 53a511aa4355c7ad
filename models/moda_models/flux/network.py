"""A metabolic network on a medium, and the caps that expression puts on it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csc_array, eye_array, hstack

from moda_models.arrays import Flags, Floats, Integers

Rule = int | list[Any] | None  # a gene's number, or ["and" or "or", rule, rule, ...]


@dataclass(frozen=True)
class FluxNetwork:
    """Reactions have no limit but their caps. One that can run both ways has the same cap in each."""

    stoichiometry: csc_array  # metabolites x reactions
    forward: Flags
    backward: Flags
    rules: Sequence[Rule]
    weights: Floats  # per reaction, on its cap; NaN for one that expression does not cap
    compounds: Integers  # per metabolite: a compound is one metabolite in each of its compartments

    @cached_property
    def reactions_of_gene(self) -> dict[int, list[int]]:
        found: dict[int, list[int]] = {}
        for reaction, rule in enumerate(self.rules):
            for gene in set(_genes(rule)):
                found.setdefault(gene, []).append(reaction)
        return found

    def with_drains(self, compounds: Integers) -> tuple[csc_array, Integers, Integers]:
        """A column for each open direction of a reaction, forward ones first, and then one that drains each metabolite
        of `compounds`. Also gives the reaction of each of the former, and the compound of each of the latter."""
        forward, backward = np.flatnonzero(self.forward), np.flatnonzero(self.backward)
        drained = np.flatnonzero(np.isin(self.compounds, compounds))
        drains = -eye_array(len(self.compounds), format="csc")[:, drained]
        matrix = hstack([self.stoichiometry[:, forward], -self.stoichiometry[:, backward], drains], format="csc")
        return matrix, np.concatenate([forward, backward]), self.compounds[drained]

    def caps(self, expression: Floats) -> Floats:
        """Reactions x samples, from genes x samples. A gene is NaN in every sample or in none."""
        caps = np.full((len(self.rules), expression.shape[1]), np.inf)
        is_measured = (~np.isnan(expression[:, 0])).tolist()
        for reaction in np.flatnonzero(~np.isnan(self.weights)).tolist():
            if (level := _level(self.rules[reaction], expression, is_measured)) is not None:
                caps[reaction] = level * self.weights[reaction]
        return caps

    def caps_without(self, gene: int, expression: Floats, caps: Floats) -> tuple[Integers, Floats]:
        """The reactions that a gene takes part in, and their `caps` once it is lost.

        One that cannot do without it is closed, capped or not. One that an unmeasured gene could keep going stays as
        it is, since nothing says how much it would lose.
        """
        reactions = self.reactions_of_gene.get(gene, [])
        changed, remaining = caps[reactions], expression.copy()
        remaining[gene] = 0
        is_measured = (~np.isnan(expression[:, 0])).tolist()
        for row, reaction in enumerate(reactions):
            rule = self.rules[reaction]
            if not _survives(rule, gene):
                changed[row] = 0
            elif np.isfinite(changed[row, 0]) and all(is_measured[each] for each in _genes(rule)):
                changed[row] = _level(rule, remaining, is_measured) * self.weights[reaction]
        return np.array(reactions, np.int64), changed


def _genes(rule: Rule) -> Iterator[int]:
    if isinstance(rule, list):
        for term in rule[1:]:
            yield from _genes(term)
    elif rule is not None:
        yield rule


def _level(rule: Rule, expression: Floats, is_measured: list[bool]) -> Any:
    """A complex is as scarce as its scarcest part, and isozymes add up. Unmeasured genes are passed over."""
    if not isinstance(rule, list):
        return expression[rule] if rule is not None and is_measured[rule] else None
    levels = [level for term in rule[1:] if (level := _level(term, expression, is_measured)) is not None]
    return (np.minimum if rule[0] == "and" else np.add).reduce(levels) if levels else None


def _survives(rule: Rule, lost: int) -> bool:
    if not isinstance(rule, list):
        return rule != lost
    return (all if rule[0] == "and" else any)(_survives(term, lost) for term in rule[1:])
