"""Means of the measured values around each molecule, per layer of the knowledge graph.

No feature of a molecule holds its own values, so a measured molecule is described as a hidden one would be.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array

from moda_models.arrays import Flags, Floats, Integers, Singles

CONNECTIVITY = "kind and degree"
# Imaginary average molecules, which draw a mean of few values towards zero.
_PRIOR_NEIGHBOURS = 4
_PRIOR_PATHS = 0.5


class Layer(NamedTuple):
    """One source's links, molecules x nodes. The first nodes are those molecules; a node may also be a group."""

    name: str
    links: csr_array


class Influence(NamedTuple):
    """Per path from a molecule in one layer: its measured end, the node between (-1 if none), and what it adds."""

    layer: int
    drivers: Integers
    via: Integers
    amounts: Floats


@dataclass(frozen=True)
class Context:
    """A row per molecule that is measured or in the disease network; those of the network come first."""

    layers: tuple[Layer, ...]
    values: Floats  # importance, then any further statistics; NaN without data
    kinds: Integers
    borrowed: dict[str, Floats]  # by name, the same statistics in another study

    @property
    def has_values(self) -> Flags:
        return ~np.isnan(self.values[:, 0])

    @property
    def is_borrowed(self) -> Flags:
        """The molecules that a borrowed study measured."""
        importances = np.reshape([each[:, 0] for each in self.borrowed.values()], (-1, len(self.values)))
        return np.asarray(~np.isnan(importances).all(axis=0))

    def without_borrowing(self) -> Self:
        return replace(self, borrowed={})

    @property
    def parts(self) -> list[str]:
        """The names of the groups of features."""
        return [*(layer.name for layer in self.layers), CONNECTIVITY, *self.borrowed]

    @cached_property
    def part_of_feature(self) -> Integers:
        widths = [2 * self.values.shape[1]] * len(self.layers) + [each.shape[1] for each in self._fixed]
        return np.repeat(np.arange(len(widths)), widths)

    def features(self, visible: Flags) -> Singles:
        """Per layer the means one and two links away, when only the `visible` molecules' values are known."""
        known, columns = self._known(visible), []
        for layer, weights in zip(self.layers, self._node_weights, strict=True):
            near, far = _sums(layer.links, weights, known)
            columns += [near[:, :-1] / (near[:, -1:] + _PRIOR_NEIGHBOURS), far[:, :-1] / (far[:, -1:] + _PRIOR_PATHS)]
        return np.hstack([*columns, *self._fixed], dtype=np.float32)

    def influences(self, row: int, coefficients: Floats) -> Iterator[Influence]:
        """How the measured molecules add up to one molecule's `features @ coefficients`, layer by layer."""
        known = self._known(self.has_values)[:, :-1]
        per_layer = coefficients[: 2 * known.shape[1] * len(self.layers)].reshape(len(self.layers), 2, -1)
        for position, (layer, (near, far)) in enumerate(zip(self.layers, per_layer, strict=True)):
            nodes = layer.links[[row]].indices.astype(np.int64)
            direct = np.intersect1d(nodes, np.flatnonzero(self.has_values))
            amounts = known[direct] @ near / (len(direct) + _PRIOR_NEIGHBOURS)
            yield Influence(position, direct, np.full(len(direct), -1), amounts)
            drivers, columns = layer.links[:, nodes].nonzero()
            counts = self.has_values[drivers] & (drivers != row)
            drivers, via = drivers[counts].astype(np.int64), nodes[columns[counts]]
            weights = self._node_weights[position][via]
            yield Influence(position, drivers, via, known[drivers] @ far * weights / (weights.sum() + _PRIOR_PATHS))

    def _known(self, visible: Flags) -> Singles:
        """The visible values about their mean, and a last column of ones to count them with."""
        shown = np.nan_to_num(self.values[visible])
        known = np.zeros((len(visible), shown.shape[1] + 1), np.float32)
        known[visible] = np.column_stack([shown - shown.mean(axis=0), np.ones(len(shown))])
        return known

    @cached_property
    def _node_weights(self) -> list[Singles]:
        """A path through a node with many measured neighbours says little."""
        measured = self.has_values.astype(np.float32)
        return [1 / (layer.links.T @ measured + _PRIOR_NEIGHBOURS) for layer in self.layers]

    @cached_property
    def _fixed(self) -> list[Floats]:
        """The features that none of this study's values enter: connectivity, then each borrowed study's."""
        measured = self.has_values.astype(np.float32)[:, None]
        connectivity = [self.kinds[:, None] == np.unique(self.kinds)]
        for layer, weights in zip(self.layers, self._node_weights, strict=True):
            connectivity += map(
                np.log1p, (np.diff(layer.links.indptr)[:, None], *_sums(layer.links, weights, measured))
            )
        # Importance follows the size of a change, whichever its sign.
        borrowed = [np.nan_to_num(np.hstack([each, np.abs(each)])) for each in self.borrowed.values()]
        return [np.hstack(connectivity), *borrowed]


def _sums(links: csr_array, weights: Singles, known: Singles) -> tuple[Singles, Singles]:
    """The sums one link away, and two links away without the paths that lead back."""
    at_nodes = links.T @ known
    far = links @ (at_nodes * weights[:, None]) - (links @ weights)[:, None] * known
    return at_nodes[: len(known)], far
