"""A molecule's context: the feature blocks of one model, side by side.

No feature of a molecule holds its own values, so a measured molecule is described as a hidden one would be.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from moda_models.arrays import Flags, Floats, Integers, Singles
from moda_models.context.blocks import FeatureBlock, Influence


@dataclass(frozen=True)
class Context:
    """A row per molecule that is measured or in the disease network; those of the network come first."""

    blocks: tuple[FeatureBlock, ...]
    values: Floats  # importance, then any further statistics; NaN without data

    @property
    def has_values(self) -> Flags:
        return ~np.isnan(self.values[:, 0])

    @cached_property
    def block_of_feature(self) -> Integers:
        widths = [block.width(self.values.shape[1]) for block in self.blocks]
        return np.repeat(np.arange(len(widths)), widths)

    def features(self, visible: Flags) -> Singles:
        """Molecules x features, when only the `visible` molecules' values are known."""
        known = self._known(visible)
        features = np.empty((len(visible), len(self.block_of_feature)), np.float32, order="F")
        for position, block in enumerate(self.blocks):
            features[:, self.block_of_feature == position] = block.features(known)
        return features

    def influences(self, row: int, coefficients: Floats) -> Iterator[tuple[int, Influence]]:
        """How the measured molecules add up to one molecule's `features @ coefficients`, with each block's position."""
        known = self._known(self.has_values)
        for position, block in enumerate(self.blocks):
            for influence in block.influences(row, known, coefficients[self.block_of_feature == position]):
                yield position, influence

    def _known(self, visible: Flags) -> Singles:
        shown = np.nan_to_num(self.values[visible])
        known = np.zeros((len(visible), shown.shape[1] + 1), np.float32)
        known[visible] = np.column_stack([shown - shown.mean(axis=0), np.ones(len(shown))])
        return known
