"""A smaller network with exactly the same production capacities."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_array, hstack

from moda_models.arrays import Floats, Integers
from moda_models.flux.network import FluxNetwork
from moda_models.flux.program import Program

_CANCELLED = 1e-10
_MOST_FILL = 40
Column = dict[int, float]


@dataclass(frozen=True)
class Compressed:
    """Columns are reactions, and then drains."""

    matrix: csc_array
    caps: Floats  # samples x reactions
    drains: list[tuple[int, ...]]  # per compound, its columns; none if it cannot be made


def compress(network: FluxNetwork, caps: Floats, compounds: Integers) -> Compressed:
    """Reduce the network under these `caps`, reactions x samples, with a drain on each metabolite of `compounds`."""
    matrix, reactions, drained = network.with_drains(compounds)
    system = _System(matrix, caps[reactions])
    for closed in np.flatnonzero(caps[reactions].max(axis=1) == 0).tolist():
        system.remove(closed)
    # A reaction in a cycle without any cap can run backwards, in effect, by slowing a fast enough cycle.
    is_free = network.forward & network.backward & np.isinf(caps).all(axis=1)
    system.eliminate(np.flatnonzero(is_free[network.forward]).tolist())
    system.simplify()
    system.eliminate(system.able_to_run([key for key in system.columns if system.is_unlimited(key)]))
    for blocked in system.columns.keys() - system.able_to_run(list(system.columns)):
        system.remove(blocked)
    system.simplify()
    return system.result([len(reactions) + np.flatnonzero(drained == each) for each in compounds])


class _System:
    """A sparse matrix that is cheap to change. Every flux is at least 0; a column without `caps` is a drain."""

    def __init__(self, matrix: csc_array, caps: Floats) -> None:
        self.caps: dict[int, Floats] = dict(enumerate(caps))
        self.columns: dict[int, Column] = {}
        self.rows: dict[int, set[int]] = {row: set() for row in range(matrix.shape[0])}
        self.samples = caps.shape[1]
        for key, (start, end) in enumerate(zip(matrix.indptr, matrix.indptr[1:], strict=False)):
            self.columns[key] = dict(
                zip(matrix.indices[start:end].tolist(), matrix.data[start:end].tolist(), strict=True)
            )
            for row in self.columns[key]:
                self.rows[row].add(key)

    def is_unlimited(self, key: int) -> bool:
        return key in self.caps and self.caps[key].min() == np.inf

    def remove(self, key: int) -> None:
        self.caps.pop(key, None)
        for row in self.columns.pop(key):
            self.rows[row].remove(key)

    def eliminate(self, free: list[int]) -> None:
        """Each of these fluxes may take any value, so it can balance one metabolite, and both drop out."""
        for key in sorted(free, key=lambda key: len(self.columns[key])):
            if column := self.columns[key]:
                self._pivot(key, min(column, key=lambda row: (len(self.rows[row]), row)))

    def able_to_run(self, keys: list[int]) -> list[int]:
        """Those of the columns that carry flux in some steady state of them alone."""
        matrix, count = self._matrix(keys), len(keys)
        # Each flux is split into a first unit, which is rewarded, and the rest.
        program = Program(hstack([matrix, matrix], format="csc"), presolve=True)
        program.set_gains(np.repeat([1.0, 0], count))
        program.limit(np.repeat([1, np.inf], count))
        program.solve()
        return [key for key, flux in zip(keys, program.solution()[0], strict=False) if flux > 0.5]

    def simplify(self) -> None:
        size = np.inf
        while len(self.columns) < size:
            size = len(self.columns)
            self._merge_parallel()
            for row in self.rows:
                self._simplify_row(row)

    def result(self, drains: list[Integers]) -> Compressed:
        reactions, caps = list(self.caps), np.reshape(list(self.caps.values()), (-1, self.samples)).T.copy()
        # Compartments between which a compound moves freely have become one, and so have their drains.
        distinct: dict[tuple[tuple[int, float], ...], tuple[int, int]] = {}
        numbers = {
            key: distinct.setdefault(tuple(sorted(column.items())), (len(reactions) + len(distinct), key))[0]
            for key, column in self.columns.items()
            if key not in self.caps
        }
        own = [tuple(sorted({numbers[key] for key in keys.tolist() if key in numbers})) for keys in drains]
        return Compressed(self._matrix(reactions + [key for _, key in distinct.values()]), caps, own)

    def _simplify_row(self, row: int) -> None:
        makers = [key for key in self.rows[row] if self.columns[key][row] > 0]
        users = [key for key in self.rows[row] if self.columns[key][row] < 0]
        if not (makers and users):
            for key in makers + users:
                self.remove(key)
            return
        for (key, *more), others in ((makers, users), (users, makers)):
            # The only flux on its side equals the sum of the others, and is never below zero of itself.
            if more or key not in self.caps:
                continue
            if self.is_unlimited(key) and (len(self.columns[key]) - 2) * len(others) <= _MOST_FILL:
                self._pivot(key, row)
                return
            if len(others) == 1 and (other := others[0]) in self.caps:
                ratio = -self.columns[key][row] / self.columns[other][row]
                self.caps[other] = np.minimum(self.caps[other], self.caps[key] * ratio)
                self._pivot(key, row)
                return

    def _merge_parallel(self) -> None:
        first: dict[tuple[tuple[int, float], ...], int] = {}
        for key in list(self.caps):
            if not self.columns[key]:
                self.remove(key)
            elif (kept := first.setdefault(self._shape(key), key)) != key:
                self.caps[kept] = self.caps[kept] + self.caps[key] * self._scale(key) / self._scale(kept)
                self.remove(key)

    def _pivot(self, key: int, row: int) -> None:
        pivot = self.columns[key]
        self.remove(key)
        for other in list(self.rows[row]):
            column = self.columns[other]
            factor = column[row] / pivot[row]
            for each, amount in pivot.items():
                if abs(value := column.get(each, 0) - factor * amount) > _CANCELLED * abs(factor * amount):
                    column[each] = value
                    self.rows[each].add(other)
                else:
                    del column[each]
                    self.rows[each].remove(other)

    def _scale(self, key: int) -> float:
        return abs(self.columns[key][min(self.columns[key])])

    def _shape(self, key: int) -> tuple[tuple[int, float], ...]:
        scale = self._scale(key)
        return tuple((row, round(amount / scale, 12)) for row, amount in sorted(self.columns[key].items()))

    def _matrix(self, keys: list[int]) -> csc_array:
        columns = [self.columns[key] for key in keys]
        rows = np.array([row for column in columns for row in column], np.int32)
        amounts = np.array([amount for column in columns for amount in column.values()], float)
        return csc_array((amounts, rows, np.cumsum([0, *map(len, columns)])), (len(self.rows), len(keys)))
